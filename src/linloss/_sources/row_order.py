"""Which steps of a lazy query may give its rows in another order at each run."""

import re
from typing import Any

from linloss._base.extras import loaded

# The steps of a Polars plan that keep the order of their input, and the words that describe them.
# Any other step counts as reordering, so that one which Polars adds later is refused, not trusted.
_KEEPS_ORDER = re.compile(
    r"(?:DF|SELECT|SELECTION|WITH_COLUMNS|FILTER|FROM|SLICE|PROJECT|ESTIMATED|ROW.INDEX|CACHE"
    r"|RENAME|RECHUNK|EXPLODE|UNNEST|HCONCAT|PLAN|END)\b"
    r"|UNION(?!\[maintain_order: false)"
    r"|(?:SORT BY |AGGREGATE|UNIQUE)\[maintain_order: true"
)
_POLARS_STEP = re.compile(r"^\s*([A-Z][A-Z_]+\b.*)", re.MULTILINE)
_REORDERING_EXPRESSION = re.compile(
    r"(?<!\.list)(?<!\.arr)\.(?:shuffle|sample|unique|mode|top_k|bottom_k|value_counts"
    r"|arg_sort|sort_by)(?:_by)?\("
)
# The names of the tasks with which a Dask dataframe moves or picks rows. Dask plans these anew
# for each choice of columns, so two columns of one frame may go through different ones.
_REORDERING_TASK = re.compile(
    r"(?:disk|task|simple|p2p)shuffle|shuffle-(?:p2p|transfer)|hash-?join|broadcastjoin"
    r"|blockwisemerge|(?:^|-)sample-"
)
# In DuckDB, a sort does not keep the order of equal rows either.
_REORDERING_OPERATOR = re.compile(
    r'(?:"name": "|│ '
    r"+)(\w*(?:JOIN|GROUP_BY|ORDER_BY|TOP_N|WINDOW|SAMPLE|CROSS_PRODUCT|UNION|CTE)\w*)"
)


def reordering_steps(data: Any) -> frozenset[str]:
    """Name the steps that leave the order of the rows open. Data at rest has none."""
    polars = loaded("polars")
    if polars is not None and isinstance(data, polars.LazyFrame):
        return _polars_steps(data.explain(optimized=False))
    if is_duckdb(data):
        return _duckdb_steps(data)
    if hasattr(type(data), "__dask_graph__"):
        return _dask_steps(data.__dask_graph__())
    return frozenset()


def is_duckdb(data: Any) -> bool:
    return type(data).__name__ == "DuckDBPyRelation"


def _polars_steps(plan: str) -> frozenset[str]:
    steps = [step for step in _POLARS_STEP.findall(plan) if not _KEEPS_ORDER.match(step)]
    return frozenset(steps + _REORDERING_EXPRESSION.findall(plan))


def _duckdb_steps(relation: Any) -> frozenset[str]:
    try:
        plan = relation.explain(format="json")
    except TypeError:  # Before version 2, the plan comes only as a drawing.
        plan = relation.explain()
    return frozenset(_REORDERING_OPERATOR.findall(plan))


def _dask_steps(graph: Any) -> frozenset[str]:
    # The layers of a dataframe are already materialised. The others would be slow to look through.
    layers = [graph]
    if hasattr(graph, "layers"):
        layers = [layer for layer in graph.layers.values() if layer.is_materialized()]
    steps = set()
    for layer in layers:
        one_key_by_name = {key[0] if isinstance(key, tuple) else key: key for key in layer}
        for name, key in one_key_by_name.items():
            # A persisted result keeps the name of the step that made it, but runs no function.
            if _REORDERING_TASK.search(str(name)) and _runs_a_function(layer[key]):
                steps.add(name)
    return frozenset(steps)


def _runs_a_function(task: Any) -> bool:
    from dask.core import istask

    return bool(istask(task)) and type(task).__name__ != "Alias"
