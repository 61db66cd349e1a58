"""What the numbers promise: the reference's bits, an accurate mean, and the same everywhere."""

import math
from fractions import Fraction

import numpy as np
import pytest
from awkward import LAYOUTS, bits, ordered_predict, sample, weights

import linloss

# Around a lane group, a strip, a tile, the blocks, and the start of threads.
EDGES = [8, 64, 128, 192, 256, 512, 8192, 16384, 65536]
SIZES = [1, 2, *(edge + step for edge in EDGES for step in (-1, 0, 1))]


def everything(X, y, w, b, s=None, missing="raise", summarizes=True):
    options = {"sample_weight": s, "missing": missing}
    score = linloss.score(X, y, w, b, **options)
    return bits(
        (
            linloss.losses(X, y, w, b, missing=missing),
            linloss.mean_loss(X, y, w, b, **options),
            linloss.loss_and_gradient(X, y, w, b, **options),
            (score.mean_loss, score.mae, score.mean_error, score.worst_row, score.r2),
            linloss.summarize(X, y, **options).mean_loss(w, b) if summarizes else 0,
        )
    )


def check_against_ordered_loop(X, y, w, b):
    y_hat = ordered_predict(X, w, b)
    losses = (y_hat - y) * (y_hat - y)
    assert bits(linloss.predict(X, w, b)) == bits(y_hat)
    assert bits(linloss.losses(X, y, w, b)) == bits(losses)
    exact = math.fsum(losses.tolist()) / len(y)
    assert linloss.mean_loss(X, y, w, b) == pytest.approx(exact, rel=1e-15, abs=0)


@pytest.mark.parametrize("order", "CF")
@pytest.mark.parametrize("d", [1, 3])
def test_sizes_around_every_boundary(kernel, order, d):
    for n_rows in SIZES:
        X, y, w, b = sample(n_rows, d)
        check_against_ordered_loop(np.asarray(X, order=order), y, w, b)


@pytest.mark.parametrize("order", "CF")
@pytest.mark.parametrize("dtype", ["f8", "f4"])
def test_widths_around_every_boundary(kernel, order, dtype):
    for d in [*range(1, 20), 31, 32, 33, 63, 64, 65, 100]:
        for n_rows in (5, 523):
            X, y, w, b = sample(n_rows, d)
            check_against_ordered_loop(np.asarray(X, dtype, order=order), y, w, b)


@pytest.mark.parametrize("dtype", [*"?bBhHiIlLqQefdg"])
@pytest.mark.parametrize("layout", ["C", "Fortran", "strided", "swapped", "unaligned"])
def test_every_real_dtype(kernel, dtype, layout):
    rng = np.random.default_rng(1)
    if dtype in "?efdg":
        X = (rng.normal(size=(300, 3)).round(2) * (rng.random((300, 3)) > 0.3)).astype(dtype)
    else:
        X = rng.integers(np.iinfo(dtype).min, np.iinfo(dtype).max, (300, 3), dtype, endpoint=True)
    expected = ordered_predict(X, [0.1, -3, 7], 2) - X[:, 0].astype(float)
    X = LAYOUTS[layout](X)
    assert bits(linloss.losses(X, X[:, 0], [0.1, -3, 7], 2)) == bits(expected * expected)


def test_every_float16(kernel):
    halves = np.arange(65536, dtype=np.uint16).view(np.float16)
    kept = halves[(halves.view(np.uint16) & 0x7FFF) != 0x7C00]
    with np.errstate(invalid="ignore"):
        assert bits(linloss.predict(kept, [1], -0.0, missing="skip")) == bits(kept)
    with pytest.raises(ValueError, match="got inf at row 31744"):
        linloss.predict(halves, [1], 0, missing="skip")


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize(("n_rows", "d", "n_candidates"), [(9001, 3, None), (700, 41, 6)])
def test_same_bits_in_any_layout_and_build(kernel, layout, n_rows, d, n_candidates):
    X, y, w, b = sample(n_rows, d, n_candidates)
    s = weights(n_rows)
    X[5::97, 1] = y[11::301] = s[3::1000] = np.nan
    summarizes = d < 16  # A wider summary uses fused multiply-add where the build has it.
    with linloss.config_context(kernel="baseline"):
        expected = everything(X, y, w, b, s, "skip", summarizes)
    X, y, s = map(LAYOUTS[layout], (X, y, s))
    assert everything(X, y, w, b, s, "skip", summarizes) == expected


@pytest.mark.parametrize("shape", [(200_003, 2, None), (5000, 70, None), (600, 5, 300)])
def test_same_bits_for_any_thread_count(shape):
    arguments = *sample(*shape), weights(shape[0])
    results = []
    for threads in (1, 2, 3, 7):
        with linloss.config_context(threads=threads):
            results.append(everything(*arguments))
    assert all(result == results[0] for result in results)


@pytest.mark.parametrize("d", [2, 40])
@pytest.mark.parametrize("n_candidates", [2, 4, 7, 128, 131])
def test_a_candidate_gives_the_same_bits_alone(kernel, d, n_candidates):
    X, y, w, b = sample(1100, d, n_candidates)
    y_hat, score = linloss.predict(X, w, b), linloss.score(X, y, w, b)
    mean_losses, gradients = linloss.loss_and_gradient(X, y, w, b)
    from_summary = linloss.summarize(X, y).mean_loss
    assert bits(linloss.mean_loss(X, y, w, b)) == bits(mean_losses) == bits(score.mean_loss)
    for k in (0, 1, n_candidates - 1):
        alone = linloss.score(X, y, w[k], b[k])
        assert bits(linloss.predict(X, w[k], b[k])) == bits(y_hat[:, k])
        assert bits(linloss.loss_and_gradient(X, y, w[k], b[k])) == bits(
            (mean_losses[k], gradients[k])
        )
        assert (alone.r2, alone.worst_row) == (score.r2[k], score.worst_row[k])
        assert from_summary(w[k], b[k]) == from_summary(w, b)[k]


def test_exact_fractions(kernel):
    # Small dyadic values leave only the last division to round.
    rng = np.random.default_rng(2)
    X, y, s = rng.integers(-99, 99, (777, 5)), rng.integers(-99, 99, 777), rng.integers(0, 9, 777)
    w, b = [Fraction(int(k), 8) for k in rng.integers(-20, 20, 5)], Fraction(3, 4)
    errors = X.astype(object) @ w + b - y.astype(object)
    weighted, total = s.astype(object) * errors, int(s.sum())
    mean_loss, gradient = linloss.loss_and_gradient(X, y, w, b, sample_weight=s)
    assert mean_loss == float(weighted @ errors / total)
    assert gradient.tolist() == [
        float(2 * value / total) for value in [*(weighted @ X.astype(object)), weighted.sum()]
    ]


def test_small_losses_survive_a_large_one(kernel):
    y = np.ones(1_000_000)
    y[0] = 1e8
    exact = float(Fraction(10**16 + 999_999, 1_000_000))
    found = linloss.mean_loss(np.zeros_like(y), y, [1], 0)
    assert found == pytest.approx(exact, rel=1e-15, abs=0)


@pytest.mark.parametrize("factor", [2.0**-1040, 1e-300, 3.0, 1e300, 1.7e308])
def test_sample_weights_are_relative(factor):
    X, y, w, b = sample(20_000, 2)
    s = np.ceil(weights(20_000) * 8) / 8

    def results(s):
        score = linloss.score(X, y, w, b, sample_weight=s)
        best = linloss.fit(X, y, sample_weight=s)
        gaps = linloss.compare(X, y, {"A": (w, b), "B": (w, b + 1)}, sample_weight=s)
        standard_errors = *best.w_standard_error, *gaps.gap_standard_error.values()
        return [score.mean_loss, score.r2, score.mae, *best.w, best.b, *standard_errors]

    assert results(s * factor) == pytest.approx(results(s), rel=1e-11, abs=0)


@pytest.mark.parametrize("step", [1, -1])
def test_sample_weights_of_very_different_sizes(step):
    X, y, w, b = sample(40_000, 1)
    s = np.geomspace(1e11, 1e15, 40_000)[::step]
    score = linloss.score(X, y, w, b, sample_weight=s)
    variance = np.average((y - np.average(y, weights=s)) ** 2, weights=s)
    expected = np.average(linloss.losses(X, y, w, b), weights=s)
    assert score.mean_loss == pytest.approx(expected, rel=1e-14)
    assert score.r2 == pytest.approx(1 - expected / variance, rel=1e-11)


@pytest.mark.slow
def test_more_rows_than_32_bits_count():
    n_rows = 2**31 + 1
    score = linloss.score(np.broadcast_to(1.0, n_rows), np.broadcast_to(3.0, n_rows), [1], 0)
    assert (score.n, score.mean_loss) == (n_rows, 4)
