# From sums of products to a factor R of the scatter within levels, all to about 32 digits.
#
# Forming products squares the condition number, and twice the digits makes up for that. So once R
# is rounded to float64, it is as accurate as a QR factorisation of the rows would have made it.
#
# A line is `pitch` values of `hi`, followed by as many of `lo`.

cdef enum:
    LINES_BETWEEN_CHECKS = 32768


cdef inline Wide entry_of(const double* line, Py_ssize_t pitch, Py_ssize_t j) noexcept nogil:
    return wide(splat(line[j]), splat(line[pitch + j]))


cdef inline Wide negated(Wide a) noexcept nogil:
    return wide(mul(a.hi, splat(-1)), mul(a.lo, splat(-1)))


cdef inline Wide inverse_root(Wide a) noexcept nogil:
    """Give 1/√a, by one step of Newton's method from its value in float64."""
    cdef lanes guess = divide(splat(1), root(a.hi))
    cdef Wide square = scaled_wide(scaled_wide(a, guess), guess)
    cdef lanes shortfall = sub(sub(splat(1), square.hi), square.lo)
    return tidied(wide(guess, mul(mul(shortfall, splat(0.5)), guess)))


cdef void subtract_line(
    double* line, const double* other, const double* factors, Py_ssize_t j, Py_ssize_t pitch,
    Py_ssize_t n,
) noexcept nogil:
    """From the first n entries of a line, subtract the other line times entry j of the factors."""
    cdef Py_ssize_t i
    if factors[j] == 0:  # Most pairs of levels never occur together.
        return
    cdef Wide term, factor = negated(entry_of(factors, pitch, j))
    for i in range(0, n, 8):
        term = mul_wide(load_wide(other + i, pitch), factor)
        store_wide(line + i, pitch, tidied(add_wide(load_wide(line + i, pitch), term)))


cdef inline void scale_line(double* line, Py_ssize_t pitch, Wide factor) noexcept nogil:
    cdef Py_ssize_t i
    for i in range(0, pitch, 8):
        store_wide(line + i, pitch, tidied(mul_wide(load_wide(line + i, pitch), factor)))


cdef void centre_on_level(const Factoring* factoring, Py_ssize_t level) noexcept nogil:
    """Take a level's part out of the lower triangle, and turn the level's sums into its means."""
    cdef Py_ssize_t j, pitch = factoring.pitch
    cdef double* sums = factoring.level_sums + 2 * level * pitch
    cdef Wide scale = inverse_root(entry_of(factoring.level_weights + 2 * level, 1, 0))
    scale_line(sums, pitch, scale)
    for j in range(factoring.n_columns):
        subtract_line(factoring.products + 2 * j * pitch, sums, sums, j, pitch, j + 1)
    scale_line(sums, pitch, scale)


cdef Py_ssize_t next_pivot(
    const Factoring* factoring, const double* left, double* squares
) noexcept nogil:
    """Find the column with the largest share of its square left, or −1 if only noise is left.

    A column that is done has 0 in `squares`.
    """
    cdef Py_ssize_t j, pivot = -1
    cdef double share, largest = 0
    for j in range(factoring.n_columns):
        share = left[j] / squares[j] if squares[j] else 0
        if not share > factoring.noise:
            squares[j] = 0
        elif share > largest:
            pivot, largest = j, share
    return pivot


cdef void factor_products(const Factoring* factoring) noexcept nogil:
    """Centre, and then take Cholesky's factor, with pivots. Its columns stay in their order."""
    cdef Py_ssize_t i, j, row, pivot, m = factoring.n_columns, pitch = factoring.pitch
    cdef double* products = factoring.products
    cdef double* squares = factoring.scratch
    cdef double* left = squares + 2 * pitch
    cdef double* lines = left + 2 * pitch
    cdef double* line
    cdef Wide value
    memset(factoring.scratch, 0, 2 * (m + 2) * pitch * sizeof(double))
    for j in range(m):
        squares[j] = products[2 * j * pitch + j]
    for i in range(factoring.n_levels):
        centre_on_level(factoring, i)
        if (i + 1) * m % LINES_BETWEEN_CHECKS < m and factoring.is_interrupted(factoring):
            return
    for j in range(m):
        left[j], left[pitch + j] = products[2 * j * pitch + j], products[(2 * j + 1) * pitch + j]
    for row in range(m):
        pivot = next_pivot(factoring, left, squares)
        if pivot < 0 or (
            (row + 1) * m % LINES_BETWEEN_CHECKS < m and factoring.is_interrupted(factoring)
        ):
            return
        line = lines + 2 * row * pitch
        for j in range(m):
            i = 2 * max(j, pivot) * pitch + min(j, pivot)
            line[j], line[pitch + j] = products[i], products[i + pitch]
        for i in range(row):
            subtract_line(line, lines + 2 * i * pitch, lines + 2 * i * pitch, pivot, pitch, m)
        scale_line(line, pitch, inverse_root(entry_of(left, pitch, pivot)))
        for j in range(m):
            if not squares[j]:
                line[j] = line[pitch + j] = 0
            factoring.R[row * m + j] = line[j]
        squares[pivot] = 0
        for j in range(0, pitch, 8):
            value = load_wide(line + j, pitch)
            value = add_wide(load_wide(left + j, pitch), mul_wide(value, negated(value)))
            store_wide(left + j, pitch, tidied(value))
