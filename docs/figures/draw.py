"""Draw the figures of the docs again: python docs/figures/draw.py"""

from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

import linloss
from linloss import plot

X, y = [[50, 2], [30, 1]], [200, 115]
thetas = {"A": ([3, 10], 20), "B": ([3, 10], 22.5)}
summary = linloss.summarize(X, y)

path = [linloss.Theta([3, 10], 20)]
for _ in range(20_000):
    _, gradient = summary.loss_and_gradient(*path[-1])
    *w, b = np.append(*path[-1]) - 0.0005 * gradient
    path.append(linloss.Theta(w, b))


def save(figure: Figure, name: str) -> None:
    figure.savefig(Path(__file__).with_name(f"{name}.png"), dpi=100)


for lang, unit in (("en", "thousands of euros"), ("fr", "milliers d’euros")):
    with linloss.config_context(lang=lang):
        for name, stem in (("A", "rulers"), ("B", "rulers-b")):
            figure = plot.rulers(X, y, *thetas[name], name=name, unit=unit, largest_miss=10)
            save(figure, f"{stem}-{lang}")
        save(plot.loss_curve(summary, thetas["A"], "b", thetas), f"curve-{lang}")
        save(plot.loss_contours(summary, thetas["A"], (0, "b"), thetas), f"contours-{lang}")
        save(plot.loss_contours(summary, path[0], path=path), f"descent-{lang}")

random = np.random.default_rng(0)
surface = random.gamma(6, 10, 1_000_000)
price = 4.2 * surface * random.lognormal(0, 0.15, len(surface))
save(plot.predicted_vs_observed(surface, price, [3.4], 20, unit="k€"), "predicted-en")

rents = Path(__file__).parents[2] / "examples" / "rents.csv"
model = linloss.fit(rents, "rent", features=["surface", "rooms"], categories=["city", "kind"])
save(plot.groups(linloss.score(rents, "rent", model, by="agency"), unit="€"), "groups-en")

validation = linloss.cross_validate(
    rents,
    "rent",
    features=["surface", "rooms"],
    categories=["city", "kind"],
    ridge=[0, *np.logspace(-4, 1, 11)],
)
save(plot.validation_curve(validation, unit="€"), "validation-en")
