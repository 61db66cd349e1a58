"""Whatever wrote a table, it is read as it was, or refused: never as other numbers."""

import csv

import numpy as np
import pytest

import linloss

pd = pytest.importorskip("pandas")
pl = pytest.importorskip("polars")

NOTES = [
    "a",
    "Le Mans",
    'a 27" screen',
    "one, two",
    "x;y",
    "two\nlines",
    "#1",
    "é",
    "C:\\",
    "12",
    "-",
]


def pick(rng, *choices):
    return choices[rng.integers(len(choices))]


def random_column(rng, n):
    scale = pick(rng, 1, 10, 1000, 1e6)
    values = rng.normal(pick(rng, 0, 3), 1, n) * scale
    return values.round(pick(rng, 0, 0, 1, 2, 3, 12))


def random_table(rng):
    n, d = pick(rng, 1, 2, 3, 5, 12, 60), rng.integers(1, 5)
    table = pd.DataFrame({name: random_column(rng, n) for name in ["x", "y2", "price", "m²"][:d]})
    numeric = list(table)
    for name in numeric:
        if (table[name] % 1 == 0).all() and rng.random() < 0.7:
            table[name] = table[name].astype(int)
        elif n > 2 and rng.random() < 0.3:
            table.loc[rng.integers(1, n - 1), name] = np.nan
    if rng.random() < 0.6:
        table.insert(rng.integers(d + 1), "note", [pick(rng, *NOTES) for _ in range(n)])
    return table, numeric


def by_pandas(rng, table, path, has_header):
    separator, has_index = pick(rng, ",", ",", ";", "\t", "|", " "), rng.random() < 0.3
    table.to_csv(
        path,
        sep=separator,
        decimal=pick(rng, ".", ".", ","),
        header=has_header,
        index=has_index,
        index_label=pick(rng, None, False),
        na_rep=pick(rng, "", "NA", "?"),
        quoting=pick(rng, csv.QUOTE_MINIMAL, csv.QUOTE_ALL, csv.QUOTE_NONNUMERIC),
        lineterminator=pick(rng, "\n", "\r\n"),
        encoding=pick(rng, "utf-8", "utf-8-sig", "utf-16", "cp1252"),
        compression=pick(rng, None, None, "gzip"),
    )
    return int(has_index)


def by_polars(rng, table, path, has_header):
    has_comma = rng.random() < 0.3
    pl.from_pandas(table).write_csv(
        path,
        separator=pick(rng, ",", ";", "\t"),
        decimal_comma=has_comma,
        include_header=has_header,
        include_bom=rng.random() < 0.3,
        float_scientific=False if has_comma else pick(rng, None, True, False),
        null_value=pick(rng, "", "null"),
        quote_style=pick(rng, "necessary", "always", "non_numeric"),
    )
    return 0


def by_numpy(rng, table, path, has_header):
    if "note" in table:
        table["note"] = np.arange(len(table)) + 0.5
    separator = pick(rng, " ", ",", "\t", ";", ", ")
    np.savetxt(
        path,
        table.to_numpy(float),
        pick(rng, "%.18e", "%.17g", "%25.17g"),
        separator,
        header=separator.join(table) if has_header else "",
        footer=pick(rng, "", "The end"),
        comments="# ",
        encoding="utf-8",
    )
    return 0


def by_csv(rng, table, path, has_header):
    doubles = rng.random() < 0.7
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(
            file,
            delimiter=pick(rng, ",", ";", "\t"),
            quoting=pick(rng, csv.QUOTE_ALL, csv.QUOTE_NONNUMERIC, *[csv.QUOTE_MINIMAL] * doubles),
            doublequote=doubles,
            escapechar=None if doubles else "\\",
        )
        spare = pick(rng, [], [], [""])
        writer.writerows(pick(rng, [], [["Sales"], []]) + [list(table)] * has_header)
        writer.writerows([*row, *spare] for row in table.astype(object).to_numpy().tolist())
    return 0


def outcome(write, seed, path):
    """Give None if the table is read right, and the error if it is refused."""
    rng = np.random.default_rng(seed)
    table, numeric = random_table(rng)
    has_header = rng.random() < 0.75
    offset = write(rng, table, path, has_header)
    wanted = rng.permutation(numeric)[: rng.integers(1, len(numeric) + 1)].tolist()
    names = wanted if has_header else [str(offset + list(table).index(name)) for name in wanted]
    try:
        found = linloss.predict(
            path, dict(zip(names, np.eye(len(names)), strict=True)), 0, missing="skip"
        )
    except ValueError as error:
        return error
    expected = table[wanted].to_numpy(float, copy=True)
    expected[np.isnan(expected).any(axis=1)] = np.nan
    np.testing.assert_array_equal(
        found, expected, err_msg=f"seed {seed}: {path.read_bytes()[:400]}"
    )


@pytest.mark.parametrize("write", [by_pandas, by_polars, by_numpy, by_csv])
def test_the_right_values_or_a_refusal(write, tmp_path):
    errors = [outcome(write, seed, tmp_path / "table.csv") for seed in range(200)]
    refusals = [str(error) for error in errors if error]
    assert all("table.csv" in message for message in refusals)
    assert len(refusals) < 20, refusals


def ordinary_table(rng):
    """Give the text of a table that has no totals, most often a small one of small integers."""
    n, d = pick(rng, 3, 4, 5, 6, 7, 8, 10, 15, 30, 100), rng.integers(1, 5)
    low, high = pick(rng, (0, 2), (0, 4), (1, 6), (0, 10), (-3, 4), (0, 100), (20, 500))
    values = pick(
        rng,
        rng.integers(low, high, (n, d)),
        rng.integers(low, high, (n, d)),
        rng.poisson(2, (n, d)),
        rng.normal(size=(n, d)).round(1),
        (rng.lognormal(2, 1, (n, 1)) * rng.uniform(1, 4, d) + rng.normal(size=(n, d))).round(),
    )
    labels = pick(rng, None, ["a", "b"], ["a", "b", "c", "d", ""])
    lines = [[f"x{i}" for i in range(d)] + ["label"] * bool(labels)]
    lines += [[*map(str, row), *([pick(rng, *labels)] if labels else [])] for row in values]
    return "\n".join(map(",".join, lines)), dict.fromkeys(lines[0][:d], 1), n


def count_false_alarms(seeds, path):
    n_alarms = 0
    for seed in seeds:
        text, w, n = ordinary_table(np.random.default_rng(seed))
        path.write_text(text)
        try:
            assert len(linloss.predict(path, w, 0)) == n
        except ValueError as error:
            if "totals row" not in str(error):
                raise
            n_alarms += 1
    return n_alarms


@pytest.mark.slow
def test_ordinary_tables_are_seldom_taken_for_totals(tmp_path):
    assert count_false_alarms(range(3000), tmp_path / "table.csv") < 3
