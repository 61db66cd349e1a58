# Totals are all that is kept of the rows read so far.

cdef Totals empty_totals(Task task, Shape shape):
    cdef Totals totals = Totals.__new__(Totals)
    totals.task, totals.shape, totals.n_bytes = task, shape, shape.n_packs * shape.slot_bytes
    totals.slots = <char*>allocated(malloc(totals.n_bytes))
    memset(totals.slots, 0, totals.n_bytes)
    return totals


def _unpickle_totals(str name, Py_ssize_t n_candidates, Py_ssize_t n_features, bytes slots):
    cdef Task task = kernel_in_force().tasks[name]
    cdef Totals totals = empty_totals(task, shape_for(task, n_candidates, n_features))
    if len(slots) != totals.n_bytes:
        raise ValueError("these totals are damaged")
    memcpy(totals.slots, <const char*>slots, totals.n_bytes)
    return totals


@cython.final
@cython.no_gc
cdef class Totals:
    """Sums over some rows, made by `Job.start`. `a + b` gives those of a's rows followed by b's."""

    cdef Task task
    cdef Shape shape
    cdef char* slots
    cdef Py_ssize_t n_bytes

    def __init__(self):
        raise TypeError("totals come from Job.start")

    def __dealloc__(self):
        free(self.slots)

    cdef inline Slot* slot(self, Py_ssize_t pack) noexcept nogil:
        return <Slot*>(self.slots + pack * self.shape.slot_bytes)

    def __reduce__(self):
        sizes = self.shape.n_candidates, self.shape.n_features
        return _unpickle_totals, (self.task.name, *sizes, self.slots[:self.n_bytes])

    def __eq__(self, other):
        return type(other) is Totals and self.__reduce__() == other.__reduce__()

    cdef int check_same_job(self, Task task, Shape shape) except -1:
        if (task.name, shape.n_candidates, shape.n_features) != (
            self.task.name, self.shape.n_candidates, self.shape.n_features
        ):
            raise ValueError("these totals come from another job")
        return 0

    cdef Totals copy(self):
        cdef Totals twin = empty_totals(self.task, self.shape)
        memcpy(twin.slots, self.slots, self.n_bytes)
        return twin

    def __add__(self, Totals other not None):
        cdef Kernel kernel = kernel_in_force()
        cdef Totals merged = self.copy(), following = other.copy()
        cdef double[::1] scratch = empty(PITCH * (self.shape.n_held + 1))
        cdef Py_ssize_t pack
        cdef bint finite = True
        self.check_same_job(other.task, other.shape)
        with nogil:
            for pack in range(self.shape.n_packs):
                finite &= kernel.loops.merge(
                    &self.shape, merged.slot(pack), following.slot(pack), &scratch[0]
                )
        if not finite:
            raise OverflowError
        return merged

    @property
    def n(self):
        return <int64_t>self.slot(0).n_used

    @property
    def n_skipped(self):
        return <int64_t>(self.slot(0).n_rows - self.slot(0).n_used)

    @property
    def n_missing(self):
        return <int64_t>self.slot(0).n_missing

    @property
    def weight(self):
        """Σ s, on the scale that the sums use."""
        return self.slot(0).weight.hi + self.slot(0).weight.lo

    @property
    def weight_exponent(self):
        """The power of two by which the sample weights were divided."""
        return <int>self.slot(0).weight_exponent

    cdef inline Sum* sums(self, Py_ssize_t candidate) noexcept:
        return sums_of(self.slot(candidate // self.shape.pack_size)) + (
            candidate % self.shape.pack_size * self.shape.sums_per_candidate
        )

    cdef inline double mean(self, Py_ssize_t candidate, Py_ssize_t index) noexcept:
        cdef Sum numerator = self.sums(candidate)[index], weight = self.slot(0).weight
        cdef double divisor = weight.hi + weight.lo
        cdef double quotient = (numerator.hi + numerator.lo) / divisor
        # With the remainder, which fma gives exactly, the mean is rounded once and not twice.
        cdef double remainder = fma(-quotient, weight.hi, numerator.hi)
        return quotient + (remainder + numerator.lo - quotient * weight.lo) / divisor

    def means(self):
        """Give each of the task's sums by name, divided by Σ s, with one value per candidate."""
        return {name: self.means_at(index) for index, name in enumerate(self.task.sums)}

    cdef means_at(self, Py_ssize_t index):
        result = empty(self.shape.n_candidates)
        cdef double[::1] values = result
        cdef Py_ssize_t k
        for k in range(values.shape[0]):
            values[k] = self.mean(k, index)
        return result

    def gradients(self):
        """For each candidate, ∂𝓛/∂w and then ∂𝓛/∂b."""
        result = empty((self.shape.n_candidates, self.shape.n_features + 1))
        cdef double[:, ::1] values = result
        cdef Py_ssize_t k
        for k in range(values.shape[0]):
            self.write_gradient(k, &values[k, 0])
        return result

    cdef int write_gradient(self, Py_ssize_t candidate, double* gradient) except -1:
        cdef Py_ssize_t i
        for i in range(self.shape.n_features + 1):
            gradient[i] = 2 * self.mean(candidate, i + 1)
            if not isfinite(gradient[i]):
                raise OverflowError
        return 0

    def exact_sums(self):
        """The first candidate's sums, as rows of (hi, lo)."""
        return pairs(self.sums(0), self.shape.sums_per_candidate)

    def peaks(self):
        """Each candidate's largest |ŷ − y| and the position of its row."""
        cdef Py_ssize_t pack
        found = np.concatenate([
            pairs(peaks_of(&self.shape, self.slot(pack)), self.shape.n_peaks)
            for pack in range(self.shape.n_packs)
        ])[:self.shape.n_candidates]
        return found[:, 0].copy(), found[:, 1].astype(np.int64) - 1

    def moments(self):
        """The columns' means, as rows of (hi, lo), and R, whose RᵀR is their centred scatter."""
        cdef Py_ssize_t j, k, m = self.shape.n_moments
        cdef const Sum* entry = triangle_of(&self.shape, self.slot(0))
        result = np.zeros((m, m))
        cdef double[:, ::1] R = result
        for j in range(m):
            for k in range(j, m):
                R[j, k] = entry.hi + entry.lo
                entry += 1
        return pairs(means_of(&self.shape, self.slot(0)), m), result


def summary_totals(
    double n, double n_skipped, double n_missing, double weight, int weight_exponent,
    const double[:, ::1] means not None, const double[:, :] R not None,
):
    """Build the totals of the task "summary" from their parts, as `Totals.moments` gives them."""
    cdef Py_ssize_t j, k, m = R.shape[0]
    if m == 0 or (R.shape[1], means.shape[0], means.shape[1]) != (m, m, 2):
        raise ValueError("expected the means and the factor of a summary")
    cdef Task task = kernel_in_force().tasks["summary"]
    cdef Totals totals = empty_totals(task, shape_for(task, 1, m - 1))
    totals.slot(0)[0] = Slot(n + n_skipped, n_missing, n, weight_exponent, Sum(weight, 0))
    memcpy(means_of(&totals.shape, totals.slot(0)), &means[0, 0], m * sizeof(Sum))
    cdef Sum* entry = triangle_of(&totals.shape, totals.slot(0))
    for j in range(m):
        for k in range(j, m):
            entry.hi = R[j, k]
            entry += 1
    return totals


cdef pairs(const void* first, Py_ssize_t n):
    return np.frombuffer((<const char*>first)[:n * sizeof(Sum)]).reshape(n, 2)
