# The one merge: of blocks from threads, of batches from files, of partitions from Dask.

cdef bint is_finite(const Shape* shape, const Slot* slot) noexcept nogil:
    cdef const double* values = <const double*>slot
    cdef Py_ssize_t i
    cdef bint finite = True
    for i in range(shape.slot_bytes // 8):
        finite &= fabs(values[i]) <= DBL_MAX
    return finite


cdef void scale_sums(Sum* sums, Py_ssize_t n, int exponent) noexcept nogil:
    cdef Py_ssize_t i
    for i in range(n):
        sums[i] = Sum(ldexp(sums[i].hi, exponent), ldexp(sums[i].lo, exponent))


cdef void rescale(const Shape* shape, Slot* slot, double weight_exponent) noexcept nogil:
    """Change the power of two that the sample weights were divided by."""
    cdef int change = <int>(slot.weight_exponent - weight_exponent)
    cdef Py_ssize_t m = shape.n_moments
    scale_sums(&slot.weight, 1, change)
    scale_sums(
        sums_of(slot), shape.pack_size * shape.sums_per_candidate, change * shape.weight_degree
    )
    scale_sums(triangle_of(shape, slot), m * (m + 1) // 2, change // 2)
    slot.weight_exponent = weight_exponent


cdef bint merge(const Shape* shape, Slot* slot, Slot* other, double* scratch) noexcept nogil:
    """Add the totals of the rows that follow, and say whether all is still finite.

    `other` may be rescaled. `scratch` holds the shape's `n_held` columns.
    """
    cdef Py_ssize_t i, m = shape.n_moments
    cdef Peak* peaks = peaks_of(shape, slot)
    cdef const Peak* other_peaks = peaks_of(shape, other)
    if not is_finite(shape, other):
        return False
    if other.weight.hi > 0 and other.weight_exponent != slot.weight_exponent:
        if slot.weight.hi == 0 or other.weight_exponent > slot.weight_exponent:
            rescale(shape, slot, other.weight_exponent)
        else:
            rescale(shape, other, slot.weight_exponent)
    for i in range(shape.pack_size * shape.sums_per_candidate):
        accumulate_sum(&sums_of(slot)[i], sums_of(other)[i])
    for i in range(shape.n_peaks):
        if other_peaks[i].rows_through and (
            other_peaks[i].value > peaks[i].value or not peaks[i].rows_through
        ):
            peaks[i] = other_peaks[i]
            peaks[i].rows_through += slot.n_rows
    if m and slot.weight.hi == 0:
        memcpy(means_of(shape, slot), means_of(shape, other), m * (m + 3) // 2 * sizeof(Sum))
    elif m and other.weight.hi > 0:
        merge_moments(shape, slot, other, scratch)
    slot.n_rows += other.n_rows
    slot.n_missing += other.n_missing
    slot.n_used += other.n_used
    accumulate_sum(&slot.weight, other.weight)
    return is_finite(shape, slot)
