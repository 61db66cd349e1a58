import os
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

import linloss

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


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
