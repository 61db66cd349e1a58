# One θ on plain arrays or lists, straight into the core: a small call is mostly overhead.
#
# The shortcut explains nothing. At the least doubt it returns None, and the general path decides.

cdef object asarray = np.asarray


cdef inline plain_array(values):
    if type(values) is ndarray:
        return values
    if type(values) is not list and type(values) is not tuple:
        return None
    for item in values:
        if not isinstance(item, (float, int, list, tuple)):
            return None
    return asarray(values)


cdef bint set_theta(Job job, w, b) except -1:
    cdef const double[::1] weights
    w = plain_array(w)
    if w is None or w.ndim != 1:
        return False
    weights = w if w.dtype is FLOAT64 else w.astype(FLOAT64, casting="safe")
    job.w = weights[None, :]
    job.only_b = b
    job.b = &job.only_b
    return True


def shortcut(Task task, X, y, w, b, sample_weight, missing):
    """The result of PREDICT, LOSSES, MEAN_LOSS or GRADIENT, or None."""
    cdef Job job
    cdef Batch batch
    cdef Totals totals
    cdef Output output = Output(NULL, 0, 0)
    cdef double[::1] per_row
    if not (isinstance(b, float) or type(b) is int) or type(missing) is not str:
        return None
    cdef bint skip = missing != "raise"
    if skip and missing != "skip":
        return None
    job, batch = Job.__new__(Job), Batch.__new__(Batch)
    try:
        if not set_theta(job, w, b) or (X := plain_array(X)) is None:
            return None
        if task != PREDICT and (y := plain_array(y)) is None:
            return None
        if sample_weight is not None and (sample_weight := plain_array(sample_weight)) is None:
            return None
        if job.w.shape[1] == 1 and X.ndim == 1:
            X = X[:, None]
        describe(batch, len(X), X, y, sample_weight)
    except (TypeError, ValueError, IndexError, OverflowError):
        return None
    if batch.n_features != job.w.shape[1] or batch.n_rows == 0 or batch.n_features == 0:
        return None
    plan(job, task, skip)
    totals = start_totals(job)
    if task == PREDICT or task == LOSSES:
        result = empty(batch.n_rows)
        per_row = result
        output = Output(<char*>&per_row[0], 8, 0)
    if run_batch(job, batch, totals, output) is not None or not totals.slot(0).weight.hi > 0:
        return None
    if task == MEAN_LOSS:
        return totals.mean(0, 0)
    if task == GRADIENT:
        return totals.mean(0, 0), totals.gradient(0)
    return result
