# A job is a task together with the θ to which it applies.

cdef enum:
    BLOCK_VALUES = 32768


@cython.final
cdef class Job:
    """The task of this name, for the candidates w of shape (K, d) and b of shape (K,).

    `levels` maps each column that holds a category's codes to its weights, of shape (K, levels).
    """

    def __init__(
        self, str task, const double[:, ::1] w not None, const double[::1] b not None,
        bint skip=False, const double[::1] constants=None, dict levels=None,
    ):
        if not 0 < w.shape[0] == b.shape[0]:
            raise ValueError("expected one b for each of at least one w")
        self.w, self.b_values, self.b, self.constants = w, b, &b[0], constants
        if levels:
            set_levels(self, levels)
        choose_task(self, task)
        plan(self, skip)

    def __reduce__(self):
        constants = None if self.constants is None else np.asarray(self.constants)
        arrays = np.asarray(self.w), np.asarray(self.b_values), constants
        return _unpickle_job, (self.task.name, self.skip, *arrays, self.levels)

    @property
    def n_outputs(self):
        """The number of values that the task writes for each row."""
        width = self.shape.n_candidates if self.task.needs_y_hat else self.shape.n_features
        return self.task.writes_rows * (width + 2 * self.task.copies_roles)

    def start(self):
        """Give the totals of no rows."""
        return empty_totals(self.task, self.shape)

    def run(
        self, Batch batch not None, Totals totals not None, double[:, :] out=None, rows=None,
        tuple addings=(),
    ):
        """Add a batch to the totals, and write what the task gives per row to `out`.

        `rows` may choose a range of whole blocks. Return None, or the range of rows at which the
        totals ceased to be finite. A task that copies rows out also adds each block to the copies
        of the `addings`, and then needs no `out`.
        """
        cdef Py_ssize_t start = 0, stop = batch.n_rows, width
        totals.check_same_job(self.task, self.shape)
        if rows is not None:
            start, stop = rows.start, rows.stop
            if not 0 <= start <= stop <= batch.n_rows or start % self.block_rows or (
                stop % self.block_rows and stop < batch.n_rows
            ):
                raise ValueError(f"expected whole blocks, got {rows}")
        cdef Output output = Output(NULL, 0, 0, start)
        width = self.n_outputs
        for adding in addings:
            if (<Adding?>adding).adder.tallying.n_rows != batch.n_rows or (
                (<Adding>adding).width > width or (out is not None and out.strides[0] != 8)
            ):
                raise ValueError("expected a code for each row, and columns that the task writes")
        if self.task.writes_rows and not (addings and out is None):
            if out is None or out.shape[0] != stop - start or out.shape[1] != width:
                raise ValueError(f"expected out of shape ({stop - start}, {width})")
            if start < stop:
                output = Output(<char*>&out[0, 0], out.strides[0], out.strides[1], start)
        return run_batch(self, batch, totals, output, stop, addings)


def _unpickle_job(task, skip, w, b, constants, levels):
    # An array that came over a network may lie at any address, and its copy is aligned.
    constants = None if constants is None else constants.copy()
    return Job(task, w.copy(), b.copy(), skip, constants, levels)


cdef int set_levels(Job job, dict levels) except -1:
    spans, parts, first = np.zeros((job.w.shape[1], 2), np.intp), [], 1
    for column, weights in levels.items():
        spans[column] = first, weights.shape[1]
        parts += [np.full((job.w.shape[0], 1), NAN), weights]
        first += weights.shape[1] + 1
    job.level_weights, job.level_spans = np.ascontiguousarray(np.hstack(parts)), spans
    job.levels, job.has_levels = levels, True
    return 0


cdef inline int choose_task(Job job, str name) except -1:
    job.kernel = kernel_in_force()
    job.task = job.kernel.tasks[name]
    return 0


cdef void plan(Job job, bint skip) noexcept:
    cdef Py_ssize_t d = job.w.shape[1]
    job.skip, job.shape = skip, shape_for(job.task, job.w.shape[0], d)
    # Blocks fix the order of the sums, so their size depends on d alone.
    job.block_rows = TILE
    while 2 * job.block_rows * (d + 1) <= BLOCK_VALUES:
        job.block_rows *= 2
    if job.task.holds_all_columns:  # Its sums are many, and one thread merges them.
        job.block_rows = max(job.block_rows, 2048)
    # Merging the moments of X costs as much as adding d rows.
    while job.task.moments_of_x and job.block_rows < max(4096, min(32 * d, 8192)):
        job.block_rows *= 2
