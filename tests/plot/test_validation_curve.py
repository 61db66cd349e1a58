"""The held-out 𝓛 against ridge."""

from dataclasses import replace

import numpy as np
import pytest

import linloss
from linloss import plot

pytest.importorskip("matplotlib").use("agg")

RANDOM = np.random.default_rng(0)
X = RANDOM.normal(size=(40, 12))
Y = X @ np.ones(12) + RANDOM.normal(size=40)


def drawn(ridge, y=Y, **options):
    validation = linloss.cross_validate(X, y, ridge=ridge)
    figure = plot.validation_curve(validation, **options)
    figure.draw_without_rendering()
    return validation, figure.axes[0]


def test_each_value_has_its_own_loss_and_bar_in_any_order():
    validation, ax = drawn([0.1, 0, 0.001, 0.01])
    bars, dots, _, ring = ax.collections
    losses = validation.mean_loss_by_ridge
    errors = dict(zip(losses, validation._standard_errors, strict=True))
    assert dots.get_offsets().tolist() == [[ridge, losses[ridge]] for ridge in sorted(losses)]
    assert [bar.tolist() for bar in bars.get_segments()] == [
        [[ridge, losses[ridge] + sign * errors[ridge]] for sign in (-1, 1)]
        for ridge in sorted(losses)
    ]
    assert ring.get_offsets().tolist() == [[validation.ridge, validation.mean_loss]]


def test_the_axis_is_logarithmic_with_a_place_for_zero():
    _, ax = drawn([0, 0.001, 0.01, 0.1], lang="fr")
    assert [label.get_text() for label in ax.get_xticklabels()] == ["0", "0,001", "0,01", "0,1"]
    zero, *others = ax.transData.transform([(x, 1) for x in ax.get_xticks()])[:, 0]
    assert ax.bbox.x0 < zero < others[0] - 30 < others[-1] < ax.bbox.x1
    assert others[1] - others[0] == pytest.approx(others[2] - others[1])


def test_huge_losses_go_off_the_scale():
    validation, ax = drawn([0, 1e-6, 1e-5, 10, 1000], y=X.sum(axis=1) + 0.01 * Y[::-1])
    low, high = ax.get_ylim()
    assert validation.standard_error > (high - low) / 15
    assert ax.collections[2].get_offsets().tolist() == [[10, high], [1000, high]]
    assert "▲ off the scale" in ax.get_title()


@pytest.mark.parametrize("y", [Y, np.zeros(40), X.sum(axis=1)], ids=["noisy", "zero", "exact"])
@pytest.mark.parametrize("ridge", [0, 0.25, [0, 3], [1e-12, 1e12]], ids=str)
@pytest.mark.filterwarnings("error")
def test_the_best_value_is_always_in_view(ridge, y):
    validation, ax = drawn(ridge, y)
    assert ax.bbox.padded(1).contains(
        *ax.transData.transform((validation.ridge, validation.mean_loss))
    )
    assert len(ax.get_xticks()) >= np.size(ridge)


def test_undefined_standard_errors_leave_the_curve():
    validation = linloss.cross_validate(X, Y, ridge=[0, 0.01])
    validation = replace(validation, standard_error=np.nan, _standard_errors=(np.nan, np.nan))
    (ax,) = plot.validation_curve(validation).axes
    assert len(ax.collections[1].get_offsets()) == 2
    assert "bars" not in ax.get_title()


def test_another_result_is_refused():
    with pytest.raises(TypeError, match=r"résultat de cross_validate.*Fit"):
        plot.validation_curve(linloss.fit(X, Y), lang="fr")
