# Arithmetic to about 32 digits, on numbers held as hi + lo.

cdef struct Wide:
    lanes hi
    lanes lo


cdef inline Wide wide(lanes hi, lanes lo) noexcept nogil:
    cdef Wide number
    number.hi, number.lo = hi, lo
    return number


cdef inline lanes upper_half(lanes a) noexcept nogil:
    """The first 26 bits of a (Veltkamp): products of such halves are exact."""
    cdef lanes stretched = mul(a, splat(134217729.0))
    return sub(stretched, sub(stretched, a))


cdef inline Wide exact_product(lanes a, lanes b) noexcept nogil:
    """Give a·b and what rounding takes from it. Both ways (the second is Dekker's) are exact."""
    cdef lanes product = mul(a, b)
    if HAS_FUSED:
        return wide(product, fused_mul_sub(a, b, product))
    cdef lanes a1 = upper_half(a), b1 = upper_half(b)
    cdef lanes a2 = sub(a, a1), b2 = sub(b, b1)
    return wide(
        product, add(add(add(sub(mul(a1, b1), product), mul(a1, b2)), mul(a2, b1)), mul(a2, b2))
    )


cdef inline Wide scaled_wide(Wide a, lanes b) noexcept nogil:
    cdef Wide product = exact_product(a.hi, b)
    return wide(product.hi, add(product.lo, mul(a.lo, b)))


cdef inline Wide mul_wide(Wide a, Wide b) noexcept nogil:
    cdef Wide product = scaled_wide(a, b.hi)
    return wide(product.hi, add(product.lo, mul(a.hi, b.lo)))


cdef inline Wide add_wide(Wide a, Wide b) noexcept nogil:
    """Add, and keep in `lo` what rounding takes from `hi` (Knuth)."""
    cdef lanes hi = add(a.hi, b.hi)
    cdef lanes taken = sub(hi, a.hi)
    cdef lanes lost = add(sub(a.hi, sub(hi, taken)), sub(b.hi, taken))
    return wide(hi, add(a.lo, add(lost, b.lo)))


cdef inline Wide tidied(Wide a) noexcept nogil:
    """Move into `hi` what has built up in `lo`, which would else lose digits of its own."""
    cdef lanes hi = add(a.hi, a.lo)
    return wide(hi, sub(a.lo, sub(hi, a.hi)))


cdef inline Wide load_wide(const double* hi, Py_ssize_t to_lo) noexcept nogil:
    return wide(load(hi), load(hi + to_lo))


cdef inline void store_wide(double* hi, Py_ssize_t to_lo, Wide a) noexcept nogil:
    store(hi, a.hi)
    store(hi + to_lo, a.lo)
