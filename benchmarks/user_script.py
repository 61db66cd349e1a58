"""What a user would run in place of the `linloss` command, with Polars and NumPy."""

import json
import sys

import polars as pl


def main(path: str, output: str, job: str) -> None:
    verb, features, w, b, gaps = json.loads(job)
    if verb == "predict":
        y_hat = sum((weight * pl.col(name) for name, weight in zip(features, w, strict=True)), b)
        pl.scan_csv(path).with_columns(y_hat=y_hat).sink_csv(output)
        return
    import numpy as np

    from benchmarks import by_hand

    frame = pl.read_csv(path)
    X, y = frame[features].to_numpy(), frame["y"].to_numpy()
    s = frame["s"].to_numpy() if "s" in frame else None
    print(json.dumps(np.ravel(by_hand.run(verb, X, y, s, np.array(w), np.array(b), gaps)).tolist()))


if __name__ == "__main__":
    main(*sys.argv[1:])
