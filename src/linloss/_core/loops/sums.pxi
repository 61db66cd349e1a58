# Sums in a fixed order: pairwise within a tile, with an exact carry from tile to tile.

cdef enum Term:
    VALUE  # a
    PRODUCT  # a·b
    LOSS  # (a − b)²
    ERROR  # a − b
    ABSOLUTE_ERROR  # |a − b|
    DEVIATION  # a − b[0]
    IS_POSITIVE  # 1 where a > 0
    NAN_UNLESS_FINITE  # 0·a

cdef struct Extremes:
    double least
    double greatest


cdef inline void accumulate(Sum* running, double value) noexcept nogil:
    """Add a value, and keep in `lo` exactly what rounding takes from `hi`."""
    cdef double hi = running.hi + value
    cdef double taken = hi - running.hi
    running.lo += (running.hi - (hi - taken)) + (value - taken)
    running.hi = hi


cdef inline void accumulate_sum(Sum* running, Sum other) noexcept nogil:
    accumulate(running, other.hi)
    running.lo += other.lo


cdef inline double rounded(Sum running) noexcept nogil:
    return running.hi + running.lo


cdef inline lanes term_at(
    Term term, bint weighted, const double* a, const double* b, const double* s, Py_ssize_t row
) noexcept nogil:
    cdef lanes value = load(a + row)
    if term == PRODUCT:
        value = mul(value, load(b + row))
    elif term == LOSS:
        value = loss_of(value, load(b + row))
    elif term == ERROR:
        value = sub(value, load(b + row))
    elif term == ABSOLUTE_ERROR:
        value = absolute(sub(value, load(b + row)))
    elif term == DEVIATION:
        value = sub(value, splat(b[0]))
    elif term == IS_POSITIVE:
        value = where_positive(value, splat(1))
    elif term == NAN_UNLESS_FINITE:
        value = mul(value, splat(0))
    if weighted:
        value = mul(value, load(s + row))
    return value


cdef inline lanes add_pairwise(const lanes* terms, int n) noexcept nogil:
    """Add 1, 2 or 4 neighbours, as the first levels of every tile's sum do."""
    if n == 4:
        return add(add(terms[0], terms[1]), add(terms[2], terms[3]))
    return add(terms[0], terms[1]) if n == 2 else terms[0]


cdef inline lanes strip_sum(
    Term term, bint weighted, const double* a, const double* b, const double* s, Py_ssize_t row
) noexcept nogil:
    cdef lanes pairs[4]
    cdef Py_ssize_t i
    for i in range(4):
        pairs[i] = add(
            term_at(term, weighted, a, b, s, row + 2 * i * LANES),
            term_at(term, weighted, a, b, s, row + (2 * i + 1) * LANES),
        )
    return add_pairwise(pairs, 4)


cdef inline double pairwise_sum(
    Term term, bint weighted, const double* a, const double* b, const double* s, Py_ssize_t n
) noexcept nogil:
    cdef lanes first = strip_sum(term, weighted, a, b, s, 0)
    cdef lanes second
    if n > STRIP:
        first = add(first, strip_sum(term, weighted, a, b, s, STRIP))
    if n > 2 * STRIP:
        second = strip_sum(term, weighted, a, b, s, 2 * STRIP)
        if n > 3 * STRIP:
            second = add(second, strip_sum(term, weighted, a, b, s, 3 * STRIP))
        first = add(first, second)
    return total(first)


cdef inline double tile_sum(
    Term term, const double* a, const double* b, Py_ssize_t n
) noexcept nogil:
    return pairwise_sum(term, False, a, b, NULL, n)


cdef inline double weighted_sum(
    Term term, const double* a, const double* b, const double* s, Py_ssize_t n
) noexcept nogil:
    return pairwise_sum(term, True, a, b, s, n)


cdef inline Extremes extremes(const double* a, Py_ssize_t n) noexcept nogil:
    """The least and the greatest value. NaN is passed over."""
    cdef lanes least[2]
    cdef lanes greatest[2]
    cdef Py_ssize_t i, step
    for i in range(2):
        least[i], greatest[i] = splat(INFINITY), splat(-INFINITY)
    for step in range(n // (2 * LANES)):
        for i in range(2):
            least[i] = smaller(load(a + (2 * step + i) * LANES), least[i])
            greatest[i] = larger(load(a + (2 * step + i) * LANES), greatest[i])
    return Extremes(
        -largest_lane(mul(smaller(least[0], least[1]), splat(-1))),
        largest_lane(larger(greatest[0], greatest[1])),
    )


cdef inline void scale(double* target, const double* a, double factor, Py_ssize_t n) noexcept nogil:
    cdef Py_ssize_t i
    for i in range(n // LANES):
        store(target + i * LANES, mul(load(a + i * LANES), splat(factor)))


cdef inline void fill(double* target, double value, Py_ssize_t n) noexcept nogil:
    cdef Py_ssize_t i
    for i in range(n):
        target[i] = value


cdef int safe_exponent(double value) noexcept nogil:
    """An even power of two near the value, whose inverse is finite too."""
    cdef int exponent
    frexp(value, &exponent)
    return max(-1000, min(1000, exponent // 2 * 2))
