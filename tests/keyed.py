"""Tables with categories, and the same problems solved on a one-hot matrix."""

import numpy as np


def houses(n=600, seed=0, levels=(7, 3)):
    """Give a dict of columns whose price depends on two features and two categories."""
    rng = np.random.default_rng(seed)
    city, kind = (rng.integers(0, count, n) for count in levels)
    surface, rooms = rng.uniform(20, 120, n), rng.integers(1, 6, n).astype(float)
    return {
        "surface": surface,
        "rooms": rooms,
        "city": np.array([f"city {i}" for i in city], object),
        "kind": kind * 5 + 2,
        "year": rng.integers(2020, 2024, n),
        "s": rng.uniform(0.1, 3, n),
        "price": 3 * surface + 10 * rooms + 20 * np.sin(city) + 4 * kind + rng.normal(0, 5, n),
    }


def rows_of(table, chosen):
    return {name: column[chosen] for name, column in table.items()}


def flat(w):
    """List a named w's numbers, with each category's levels in a row."""
    return [
        number
        for weight in w.values()
        for number in (weight.values() if isinstance(weight, dict) else [weight])
    ]


def design(table, w):
    """Give the matrix with a column for each number of `flat(w)`."""
    columns = []
    for name, weight in w.items():
        values = np.asarray(table[name])
        columns += [values == level for level in weight] if isinstance(weight, dict) else [values]
    return np.column_stack(columns).astype(float)


def is_baseline(w, intercept=True):
    marks = []
    for weight in w.values():
        if isinstance(weight, dict):
            marks += [intercept, *[False] * (len(weight) - 1)]
            intercept = True
        else:
            marks.append(False)
    return np.array(marks)
