"""NIST's certified fits."""

import pytest

from benchmarks import nist

# Correct digits in the worst parameter: without refining, and with it.
DIGITS = {
    "Norris": (12, 13.1),
    "Longley": (13, 13.6),
    "Filip": (7, 7),
    "Wampler1": (9, 14),
    "Wampler4": (7.5, 14),
    "NoInt1": (14, 14),
}


@pytest.mark.parametrize("n_rows", [1, pytest.param(1_000_000, marks=pytest.mark.slow)])
@pytest.mark.parametrize("name", DIGITS)
def test_certified_fit(data_folder, name, n_rows):
    data = nist.read(data_folder / "nist" / f"{name}.dat").repeated_to(n_rows)
    plain, refined = DIGITS[name]
    plain -= n_rows > 1
    for best, floor in ((nist.fit_of_summary(data), plain), (nist.fit(data), refined)):
        assert best.unique
        assert nist.theta_digits(best, data) >= floor
        assert nist.standard_error_digits(best, data) >= plain - 1
        assert best.r2 == pytest.approx(data.r2, rel=1e-9)
