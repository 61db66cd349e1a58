"""Data and layouts shared by the tests."""

import numpy as np

APARTMENTS = [[50, 2], [30, 1]], [200, 115]


def sample(n_rows, n_features, n_candidates=None, seed=0):
    """X, y, w and b, with magnitudes mixed so that the order of additions shows."""
    rng = np.random.default_rng([seed, n_rows, n_features])
    X = rng.normal(size=(n_rows, n_features)) * 10.0 ** rng.integers(-2, 3, n_features)
    y = rng.normal(size=n_rows) * 10
    if n_candidates is None:
        return X, y, rng.normal(size=n_features), rng.normal()
    return X, y, rng.normal(size=(n_candidates, n_features)), rng.normal(size=n_candidates)


def weights(n_rows):
    """Sample weights, of which about one in ten is 0."""
    rng = np.random.default_rng(n_rows)
    s = rng.random(n_rows) * (rng.random(n_rows) > 0.1)
    s[-1] = 0.5
    return s


def ordered_predict(X, w, b):
    """ŷ in the reference's order of operations, fast enough for large cases."""
    y_hat = np.full(len(X), float(b))
    for i in range(len(w)):
        y_hat += w[i] * X[:, i].astype(np.float64)
    return y_hat


def unaligned(array):
    raw = np.empty(array.nbytes + 1, np.uint8)
    moved = raw[1:].view(array.dtype).reshape(array.shape)
    moved[...] = array
    return moved


def read_only(array):
    copy = array.copy()
    copy.flags.writeable = False
    return copy


def strided(array):
    everywhere = (slice(None, None, 2),) * array.ndim
    spaced = np.zeros([2 * n for n in array.shape], array.dtype)
    spaced[everywhere] = array
    return spaced[everywhere]


def within_wider(array):
    if array.ndim == 1:
        return np.column_stack([array] * 3)[:, 1]
    return np.pad(array, ((0, 0), (1, 2)))[:, 1:-2]


LAYOUTS = {
    "C": np.ascontiguousarray,
    "Fortran": np.asfortranarray,
    "strided": strided,
    "within wider": within_wider,
    "rows reversed": lambda array: array[::-1].copy()[::-1],
    "all reversed": lambda array: np.flip(np.flip(array).copy()),
    "swapped": lambda array: array.astype(array.dtype.newbyteorder()),
    "unaligned": unaligned,
    "read-only": read_only,
    "masked": lambda array: np.ma.array(array, mask=np.zeros(array.shape, bool)),
    "objects": lambda array: array.astype(object),
    "lists": lambda array: array.tolist(),
}


def bits(result):
    """Something to compare that tells −0 from 0, and takes all NaN as equal."""
    if isinstance(result, tuple):
        return tuple(map(bits, result))
    array = np.asarray(result, dtype=np.float64)
    return array.shape, np.where(np.isnan(array), np.nan, array).tobytes()
