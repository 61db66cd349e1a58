# The shortcut takes plain arrays or lists straight to the loops, because the checks in Python would
# take longer than a small call's arithmetic. It raises no error of its own: given anything else,
# or a bad value, it returns None, and the verb then takes the general path.

cdef enum:
    FEW_FEATURES = 256

cdef object RAISE = "raise"
cdef Job spare_job = new_job()
cdef long spare_job_is_taken = False


cdef Job new_job():
    cdef Job job = Job.__new__(Job)
    job.own_row = empty((1, FEW_FEATURES))
    return job


cdef inline plain_array(values):
    return values if type(values) is ndarray else floats_from_list(values)


cdef bint set_candidates(Job job, w, b) except -1:
    if (w := plain_array(w)) is None or (b := plain_array(b)) is None:
        return False
    job.w = w.astype(FLOAT64, order="C", casting="safe")
    job.b_values = b.astype(FLOAT64, casting="safe")
    if not 0 < job.w.shape[0] == job.b_values.shape[0]:
        return False
    job.b = &job.b_values[0]
    return True


cdef bint set_theta(Job job, w, b) except -1:
    """Copy θ into the job's own row: that is quicker than taking a view of so few numbers."""
    cdef Py_ssize_t i, d
    cdef Buffer buffer
    cdef const double[::1] weights
    if is_sequence(w) and (d := len(w)) <= FEW_FEATURES:
        if not read_numbers(w, d, &job.own_row[0, 0]):
            return False
        job.w = job.own_row[:, :d]
    elif (w := plain_array(w)) is None:
        return False
    elif w.dtype is FLOAT64 and (d := len(w)) <= FEW_FEATURES:
        locate(w, 1, &buffer)
        for i in range(d):
            memcpy(&job.own_row[0, i], buffer.values + i * buffer.stride, sizeof(double))
        job.w = job.own_row[:, :d]
    else:
        weights = w.astype(FLOAT64, casting="safe")
        job.w = weights[None, :]
    job.only_b = b
    job.b = &job.only_b
    return True


@cython.binding(False)
def shortcut(str task, X, y, w, b, sample_weight, missing):
    """Give the result of the task "predict", "losses", "mean_loss" or "gradient", or None."""
    if b is None:
        return None
    if not is_number(b):
        return try_job(Job.__new__(Job), task, X, y, w, b, sample_weight, missing)
    if not atomic_swap_if(&spare_job_is_taken, False, True):
        return try_job(new_job(), task, X, y, w, b, sample_weight, missing)
    try:
        return try_job(spare_job, task, X, y, w, b, sample_weight, missing)
    finally:
        atomic_set(&spare_job_is_taken, False)


cdef try_job(Job job, str task, X, y, w, b, sample_weight, missing):
    cdef Batch batch
    cdef Totals totals
    cdef Output output = Output(NULL, 0, 0, 0)
    cdef Buffer buffer
    cdef bint many = not is_number(b)
    if type(missing) is not str:
        return None
    cdef bint skip = missing is not RAISE and missing != RAISE
    if skip and missing != "skip":
        return None
    choose_task(job, task)
    batch = Batch.__new__(Batch)
    try:
        if not (set_candidates(job, w, b) if many else set_theta(job, w, b)):
            return None
        if (X := plain_array(X)) is None:
            return None
        if job.task.needs_y and (y := plain_array(y)) is None:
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
    plan(job, skip)
    totals = empty_totals(job.task, job.shape)
    if job.task.writes_rows:
        result = empty((job.w.shape[0], batch.n_rows)).T if many else empty(batch.n_rows)
        locate(result, 1 + many, &buffer)
        output = Output(buffer.values, buffer.stride, buffer.column_stride, 0)
    fault = run_batch(job, batch, totals, output, batch.n_rows, ())
    if fault is not None or not totals.slot(0).weight.hi > 0:
        return None
    if job.task.writes_rows:
        return result
    mean_loss = totals.means_at(0) if many else totals.mean(0, 0)
    if not job.task.sums_per_parameter:
        return mean_loss
    try:
        if many:
            return mean_loss, totals.gradients()
        result = empty(job.shape.n_features + 1)
        locate(result, 1, &buffer)
        totals.write_gradient(0, <double*>buffer.values)
    except OverflowError:
        return None
    return mean_loss, result
