"""The verbs that a user would write as a Polars query."""

from collections.abc import Callable
from typing import Any

import polars as pl

VERBS = ("predict", "losses", "mean_loss", "score")


def y_hat_of(w: dict[str, Any], b: float) -> pl.Expr:
    def term(name: str, weight: Any) -> pl.Expr:
        column = pl.col(name)
        return column.replace_strict(weight) if isinstance(weight, dict) else column * weight

    return sum(map(term, w, w.values()), pl.lit(b))


def query(
    verb: str, w: dict[str, Any], b: float, weighted: bool, gaps: bool, by_key: bool
) -> Callable[[pl.LazyFrame], pl.LazyFrame]:
    y_hat, y, s, error = y_hat_of(w, b), pl.col("y"), pl.col("s"), pl.col("error")
    if verb in ("predict", "losses"):
        per_row = y_hat if verb == "predict" else (y_hat - y) ** 2
        return lambda rows: rows.select(per_row)

    def mean(values: pl.Expr) -> pl.Expr:
        return (s * values).sum() / s.sum() if weighted else values.mean()

    totals, loss = {"mean_loss": mean(error**2)}, pl.col("mean_loss")
    fields = [loss]
    if verb == "score":
        totals |= {
            "n": pl.len(),
            "mae": mean(error.abs()),
            "mean_error": mean(error),
            "max_error": error.abs().max(),
            "worst_row": pl.col("row").max_by(error.abs()),
            "variance": mean(y**2) - mean(y) ** 2 if weighted else y.var(ddof=0),
        }
        rmse, r2 = loss.sqrt().alias("rmse"), (1 - loss / pl.col("variance")).alias("r2")
        fields += [rmse, "mae", "mean_error", "max_error", r2, "n", "worst_row", *["key"] * by_key]

    def totalled(rows: pl.LazyFrame) -> pl.LazyFrame:
        rows = rows.with_row_index("row") if verb == "score" else rows
        rows = rows.with_columns(error=y_hat - y)
        rows = rows.drop_nulls("error") if gaps else rows
        return (rows.group_by("key").agg if by_key else rows.select)(**totals).select(fields)

    return totalled


def answer_of(table: pl.DataFrame) -> tuple[pl.Series, ...]:
    in_order = table.sort("key") if "key" in table else table
    return tuple(in_order.drop("key", "n", "worst_row", strict=False))
