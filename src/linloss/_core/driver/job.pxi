# A job: what to compute, for which θ.

cdef enum:
    BLOCK_VALUES = 32768


@cython.final
cdef class Job:
    """A task for the candidates w (K, d) and b (K,). GAP also takes their 𝓛 and the best."""

    def __init__(
        self, Task task, const double[:, ::1] w not None, const double[::1] b not None,
        bint skip=False, const double[::1] mean_losses=None, Py_ssize_t best=0,
    ):
        cdef Py_ssize_t n_candidates = w.shape[0]
        if not 0 <= best < n_candidates == b.shape[0] or (
            task == GAP and (mean_losses is None or mean_losses.shape[0] != n_candidates)
        ):
            raise ValueError("expected one b, and for GAP one 𝓛, for each of at least one w")
        self.w, self.b_values, self.b = w, b, &b[0]
        self.mean_losses, self.best = mean_losses, best
        plan(self, task, skip)

    def __reduce__(self):
        mean_losses = None if self.task != GAP else np.asarray(self.mean_losses)
        return Job, (
            <int>self.task, np.asarray(self.w), np.asarray(self.b_values),
            self.skip, mean_losses, self.best,
        )

    def start(self):
        """Totals of no rows."""
        return start_totals(self)

    def run(self, Batch batch not None, Totals totals not None, double[:, :] out=None):
        """Add a batch to the totals, and write what the task gives per row to `out`.

        Return None, or the range of rows at which the totals ceased to be finite.
        """
        cdef Output output = Output(NULL, 0, 0)
        cdef Py_ssize_t width = self.shape.n_candidates
        if totals.task != self.task or (
            totals.shape.n_candidates, totals.n_features
        ) != (self.shape.n_candidates, self.n_features):
            raise ValueError("these totals come from another job")
        if self.task == PREDICT or self.task == LOSSES:
            if out is None or out.shape[0] != batch.n_rows or out.shape[1] != width:
                raise ValueError(f"expected out of shape ({batch.n_rows}, {width})")
            if batch.n_rows:
                output = Output(<char*>&out[0, 0], out.strides[0], out.strides[1])
        return run_batch(self, batch, totals, output)


cdef void plan(Job job, Task task, bint skip) noexcept:
    job.task, job.skip, job.n_features = task, skip, job.w.shape[1]
    set_shape(&job.shape, task, job.w.shape[0], job.n_features)
    # Blocks fix the order of the sums, so their size depends on d alone.
    job.block_rows = TILE
    while 2 * job.block_rows * (job.n_features + 1) <= BLOCK_VALUES:
        job.block_rows *= 2
    # Merging a summary costs as much as adding d rows, and is done by one thread.
    while task == SUMMARY and job.block_rows < max(4096, 32 * job.n_features):
        job.block_rows *= 2


cdef Totals start_totals(Job job):
    cdef Totals totals = Totals.__new__(Totals)
    totals.start(job.task, job.shape.n_candidates, job.n_features)
    return totals
