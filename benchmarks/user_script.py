"""What a user would run in place of the `linloss` command: Polars reads, NumPy computes."""

import json
import sys

import numpy as np
import polars as pl

from benchmarks import by_hand


def main(path: str, output: str, job: str) -> None:
    verb, features, w, b, gaps = json.loads(job)
    frame = pl.read_csv(path)
    X, y = frame[features].to_numpy(), frame["y"].to_numpy()
    s = frame["s"].to_numpy() if "s" in frame else None
    result = by_hand.run(verb, X, y, s, np.array(w), np.array(b), gaps)
    if verb == "predict":
        frame.with_columns(prediction=result).write_parquet(output)
    else:
        print(json.dumps(np.ravel(result).tolist()))


if __name__ == "__main__":
    main(*sys.argv[1:])
