# Sums in a fixed order: pairwise within a tile, with an exact carry from tile to tile.

# What is summed for each row, from its values in two columns. The compiler inlines the function.
ctypedef lanes (*Term)(lanes a, lanes b) noexcept nogil

cdef struct Operands:
    const double* a
    const double* b
    bint b_is_constant  # Then b[0] serves for every row.
    const double* s
    bint weighted  # Then each term is multiplied by s.
    bint masked  # Then a term is 0 wherever `live` is, even if it is not finite.
    const double* live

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


cdef inline lanes itself(lanes a, lanes _) noexcept nogil:
    return a


cdef inline lanes one_if_positive(lanes a, lanes _) noexcept nogil:
    return where_positive(a, splat(1))


cdef inline lanes nan_unless_finite(lanes a, lanes _) noexcept nogil:
    return mul(a, splat(0))


cdef inline lanes difference(lanes a, lanes b) noexcept nogil:
    return sub(a, b)


cdef inline lanes product(lanes a, lanes b) noexcept nogil:
    return mul(a, b)


cdef inline lanes add_pairwise(const lanes* terms, int n) noexcept nogil:
    """Add 1, 2 or 4 neighbours, as the first levels of every tile's sum do."""
    if n == 4:
        return add(add(terms[0], terms[1]), add(terms[2], terms[3]))
    return add(terms[0], terms[1]) if n == 2 else terms[0]


cdef inline lanes strip_sum(Term term, Operands operands, Py_ssize_t first_row) noexcept nogil:
    cdef lanes terms[2]
    cdef lanes pairs[4]
    cdef Py_ssize_t i, j, row
    for i in range(4):
        for j in range(2):
            row = first_row + (2 * i + j) * LANES
            terms[j] = term(
                load(operands.a + row),
                splat(operands.b[0]) if operands.b_is_constant else load(operands.b + row),
            )
            if operands.masked:
                terms[j] = where_positive(load(operands.live + row), terms[j])
            if operands.weighted:
                terms[j] = mul(terms[j], load(operands.s + row))
        pairs[i] = add_pairwise(terms, 2)
    return add_pairwise(pairs, 4)


cdef inline double pairwise_sum(Term term, Operands operands, Py_ssize_t n) noexcept nogil:
    cdef lanes first = strip_sum(term, operands, 0)
    cdef lanes second
    if n > STRIP:
        first = add(first, strip_sum(term, operands, STRIP))
    if n > 2 * STRIP:
        second = strip_sum(term, operands, 2 * STRIP)
        if n > 3 * STRIP:
            second = add(second, strip_sum(term, operands, 3 * STRIP))
        first = add(first, second)
    return sum_of_lanes(first)


cdef inline double sum_over_tile(Term term, const double* y_hat, const Tile* tile) noexcept nogil:
    """Give Σ s·term(ŷ, y) over the rows of a tile that are not void."""
    cdef Py_ssize_t n = tile.n_padded
    if not tile.all_live:
        return pairwise_sum(term, Operands(y_hat, tile.y, False, tile.s, True, True, tile.live), n)
    if tile.weighted:
        return pairwise_sum(term, Operands(y_hat, tile.y, False, tile.s, True, False, NULL), n)
    return pairwise_sum(term, Operands(y_hat, tile.y, False, NULL, False, False, NULL), n)


cdef inline double column_sum(Term term, const double* a, Py_ssize_t n) noexcept nogil:
    return pairwise_sum(term, Operands(a, a, False, NULL, False, False, NULL), n)


cdef inline double inline_dot(const double* a, const double* b, Py_ssize_t n) noexcept nogil:
    return pairwise_sum(product, Operands(a, b, False, NULL, False, False, NULL), n)


cdef double dot(const double* a, const double* b, Py_ssize_t n) noexcept nogil:
    return inline_dot(a, b, n)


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
