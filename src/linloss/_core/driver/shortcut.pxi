# One θ on plain arrays or lists, straight into the core: a small call is mostly overhead.
#
# The shortcut explains nothing. At the least doubt it returns None, and the general path decides.

cdef enum:
    FEW_FEATURES = 256

cdef object RAISE = "raise"
cdef object asarray = np.asarray
cdef Job spare_job = new_job()
cdef long spare_job_is_taken = False


cdef Job new_job():
    cdef Job job = Job.__new__(Job)
    job.own_row = empty((1, FEW_FEATURES))
    return job


cdef inline bint is_number(value) noexcept:
    return type(value) is float or type(value) is int or isinstance(value, float)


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
    """Copy θ into the job's own row: that is quicker than taking a view of so few numbers."""
    cdef Py_ssize_t i, d
    cdef Place place
    cdef const double[::1] weights
    if type(w) is ndarray and w.dtype is FLOAT64:
        locate(w, 1, &place)
        d = place.n_rows
        if d <= FEW_FEATURES:
            for i in range(d):
                memcpy(&job.own_row[0, i], place.values + i * place.stride, sizeof(double))
    elif type(w) is list or type(w) is tuple:
        d = len(w)
        for i in range(d if d <= FEW_FEATURES else 0):
            if not is_number(weight := w[i]):
                return False
            job.own_row[0, i] = weight
    elif type(w) is ndarray:
        return set_theta(job, w.astype(FLOAT64, casting="safe"), b)
    else:
        return False
    if d <= FEW_FEATURES:
        job.w = job.own_row[:, :d]
    else:
        weights = asarray(w).astype(FLOAT64, casting="safe")
        job.w = weights[None, :]
    job.only_b = b
    job.b = &job.only_b
    return True


@cython.binding(False)
def shortcut(int task, X, y, w, b, sample_weight, missing):
    """The result of PREDICT, LOSSES, MEAN_LOSS or GRADIENT, or None."""
    if not atomic_swap_if(&spare_job_is_taken, False, True):
        return try_job(new_job(), <Task>task, X, y, w, b, sample_weight, missing)
    try:
        return try_job(spare_job, <Task>task, X, y, w, b, sample_weight, missing)
    finally:
        atomic_set(&spare_job_is_taken, False)


cdef try_job(Job job, Task task, X, y, w, b, sample_weight, missing):
    cdef Batch batch
    cdef Totals totals
    cdef Output output = Output(NULL, 0, 0)
    cdef Place place
    if not is_number(b) or type(missing) is not str:
        return None
    cdef bint skip = missing is not RAISE and missing != RAISE
    if skip and missing != "skip":
        return None
    batch = Batch.__new__(Batch)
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
        locate(result, 1, &place)
        output = Output(place.values, place.stride, 0)
    if run_batch(job, batch, totals, output) is not None or not totals.slot(0).weight.hi > 0:
        return None
    if task == MEAN_LOSS:
        return totals.mean(0, 0)
    if task == GRADIENT:
        return totals.mean(0, 0), totals.gradient(0)
    return result
