import os
import sys
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

import linloss
from linloss._base.language import language_everywhere
from linloss._core import config

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def default_settings(monkeypatch):
    """Keep the user's language, and what one test gives to `set_config`, from the others."""
    monkeypatch.delenv("LINLOSS_LANG", raising=False)
    yield
    if config._everywhere:
        config._everywhere.clear()
        language_everywhere.clear()
        config._default_kernel.cache_clear()


@pytest.fixture(autouse=True)
def close_figures():
    yield
    if pyplot := sys.modules.get("matplotlib.pyplot"):
        pyplot.close("all")


@pytest.fixture(params=linloss.info().kernels)
def kernel(request):
    """Run a test on every build of the loops that this processor runs."""
    with linloss.config_context(kernel=request.param):
        yield request.param


@pytest.fixture(scope="session")
def data_folder():
    if not (folder := os.environ.get("LINLOSS_DATA")):
        pytest.skip("set LINLOSS_DATA to the folder of public data sets")
    return Path(folder)
