"""What a user would run in place of the `linloss` command, with Polars and, if need be, NumPy."""

import json
import sys
from typing import Any

import polars as pl

from benchmarks import by_polars


def main(
    path: str,
    output: str,
    verb: str,
    models: list[tuple[dict[str, Any], float]],
    keys: list[str],
    weighted: bool,
    gaps: bool,
) -> Any:
    w, b = models[0]
    if verb == "predict":
        return pl.scan_csv(path).with_columns(y_hat=by_polars.y_hat_of(w, b)).sink_csv(output)
    if verb == "score":
        query = by_polars.query(verb, w, b, weighted, gaps, "key" in keys)
        table = query(pl.scan_csv(path)).collect(engine="streaming")
        return [column.to_list() for column in by_polars.answer_of(table)]
    import numpy as np

    from benchmarks import by_hand
    from benchmarks.to_arrays import arrays_of_columns

    features = [name for name in w if name not in keys]
    arrays = arrays_of_columns(pl.read_csv(path), features, "s" if weighted else None, keys)
    W = np.array([[w[name] for name in features] for w, _ in models])
    answer = by_hand.run(verb, arrays, W, np.array([b for _, b in models]), {}, gaps)
    return [part.tolist() for part in (answer if isinstance(answer, tuple) else [answer])]


if __name__ == "__main__":
    print(json.dumps(main(**json.loads(sys.argv[1]))))
