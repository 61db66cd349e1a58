# Totals: all that is kept of the rows read so far.

cdef void set_shape(
    Shape* shape, Task task, Py_ssize_t n_candidates, Py_ssize_t n_features
) noexcept:
    cdef bint is_gradient = task == GRADIENT or task == PRECISE_GRADIENT
    shape.n_candidates = n_candidates
    shape.group_size = min(n_candidates, <Py_ssize_t>(GROUP // 8 if is_gradient else GROUP))
    shape.n_groups = (n_candidates + shape.group_size - 1) // shape.group_size
    shape.sums_per_candidate = 3 if task == SCORE else 2 if task == GAP else 1
    if is_gradient:
        shape.sums_per_candidate = n_features + 1 + (task == GRADIENT)
    shape.n_peaks = shape.group_size if task == SCORE else 0
    shape.n_moments = n_features + 1 if task == SUMMARY else 1 if task == SCORE else 0
    shape.weight_degree = 2 if task == GAP else 1
    shape.slot_bytes = sizeof(Slot) + sizeof(Sum) * (
        shape.group_size * shape.sums_per_candidate
        + shape.n_peaks
        + shape.n_moments * (shape.n_moments + 3) // 2
    )


@cython.final
@cython.no_gc
cdef class Totals:
    """Sums over some rows. `a + b` gives those of a's rows followed by b's."""

    cdef Task task
    cdef Py_ssize_t n_features
    cdef Shape shape
    cdef char* slots

    def __init__(self, Task task, Py_ssize_t n_candidates, Py_ssize_t n_features):
        self.start(task, n_candidates, n_features)

    def __dealloc__(self):
        free(self.slots)

    cdef int start(self, Task task, Py_ssize_t n_candidates, Py_ssize_t n_features) except -1:
        self.task, self.n_features = task, n_features
        set_shape(&self.shape, task, n_candidates, n_features)
        self.slots = <char*>allocated(malloc(self.shape.n_groups * self.shape.slot_bytes))
        memset(self.slots, 0, self.shape.n_groups * self.shape.slot_bytes)
        return 0

    cdef inline Slot* slot(self, Py_ssize_t group) noexcept nogil:
        return <Slot*>(self.slots + group * self.shape.slot_bytes)

    def __reduce__(self):
        state = self.slots[:self.shape.n_groups * self.shape.slot_bytes]
        return Totals, (<int>self.task, self.shape.n_candidates, self.n_features), state

    def __setstate__(self, bytes slots):
        if len(slots) != self.shape.n_groups * self.shape.slot_bytes:
            raise ValueError("these totals are damaged")
        memcpy(self.slots, <const char*>slots, len(slots))

    def __eq__(self, other):
        return type(other) is Totals and self.__reduce__()[2] == other.__reduce__()[2]

    cdef Totals copy(self):
        cdef Totals twin = Totals(self.task, self.shape.n_candidates, self.n_features)
        memcpy(twin.slots, self.slots, self.shape.n_groups * self.shape.slot_bytes)
        return twin

    def __add__(self, Totals other not None):
        cdef Kernel kernel = kernel_in_force()
        cdef Totals merged = self.copy(), following = other.copy()
        cdef double[::1] scratch = empty(PITCH * (self.shape.n_moments + 1))
        cdef Py_ssize_t group
        cdef bint finite = True
        if other.task != self.task or (
            other.shape.n_candidates, other.n_features
        ) != (self.shape.n_candidates, self.n_features):
            raise ValueError("these totals come from different jobs")
        with nogil:
            for group in range(self.shape.n_groups):
                finite &= kernel.loops.merge(
                    &self.shape, merged.slot(group), following.slot(group), &scratch[0]
                )
        if not finite:
            raise OverflowError
        return merged

    @property
    def n(self):
        """The number of rows that count: they have all their values and some weight."""
        return <int64_t>self.slot(0).n_positive

    @property
    def n_skipped(self):
        return <int64_t>(self.slot(0).n + self.slot(0).n_skipped - self.slot(0).n_positive)

    @property
    def n_missing(self):
        """The number of skipped rows that lack a value."""
        return <int64_t>self.slot(0).n_skipped

    @property
    def weight(self):
        """Σ s, on the scale that the sums use."""
        return self.slot(0).weight.hi + self.slot(0).weight.lo

    cdef inline Sum* sums(self, Py_ssize_t candidate) noexcept:
        return sums_of(self.slot(candidate // self.shape.group_size)) + (
            candidate % self.shape.group_size * self.shape.sums_per_candidate
        )

    cdef inline double mean(self, Py_ssize_t candidate, Py_ssize_t index) noexcept:
        cdef Sum numerator = self.sums(candidate)[index], weight = self.slot(0).weight
        cdef double divisor = weight.hi + weight.lo
        cdef double quotient = (numerator.hi + numerator.lo) / divisor
        # With the remainder, which fma gives exactly, the mean is rounded once and not twice.
        cdef double remainder = fma(-quotient, weight.hi, numerator.hi)
        return quotient + (remainder + numerator.lo - quotient * weight.lo) / divisor

    def means(self, Py_ssize_t index=0):
        """Each candidate's sum number `index`, divided by Σ s."""
        result = empty(self.shape.n_candidates)
        cdef double[::1] values = result
        cdef Py_ssize_t k
        for k in range(values.shape[0]):
            values[k] = self.mean(k, index)
        return result

    def gradients(self):
        """For each candidate, ∂𝓛/∂w and then ∂𝓛/∂b."""
        result = empty((self.shape.n_candidates, self.n_features + 1))
        cdef double[:, ::1] values = result
        cdef Py_ssize_t k
        for k in range(values.shape[0]):
            self.write_gradient(k, &values[k, 0])
        return result

    cdef void write_gradient(self, Py_ssize_t candidate, double* gradient) noexcept:
        cdef Py_ssize_t i
        for i in range(self.n_features + 1):
            gradient[i] = 2 * self.mean(candidate, i + 1)

    def exact_sums(self):
        """The first candidate's sums, as rows of (hi, lo)."""
        return pairs(self.sums(0), self.shape.sums_per_candidate)

    def peaks(self):
        """Each candidate's largest |ŷ − y| and the position of its row."""
        cdef Py_ssize_t group
        found = np.concatenate([
            pairs(peaks_of(&self.shape, self.slot(group)), self.shape.n_peaks)
            for group in range(self.shape.n_groups)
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


cdef pairs(const void* first, Py_ssize_t n):
    return np.frombuffer((<const char*>first)[:n * sizeof(Sum)]).reshape(n, 2)
