# Sums by group or by level, and their factors. The loops are in kernel/by_code.pxi and factor.pxi.

cdef dict TERMS = {"sums": SUMS, "products": PRODUCTS, "scores": SCORES}

cdef struct Shares:
    Tallying tallying
    const Loops* loops
    double* scratch
    Py_ssize_t scratch_pitch
    long next_share


cpdef Py_ssize_t padded(Py_ssize_t n) noexcept:
    """Round up to a whole number of vectors."""
    return (n + LANES - 1) // LANES * LANES


cpdef Py_ssize_t count_sums(str terms, Py_ssize_t n_columns):
    """Say how many sums each code has, padding included."""
    cdef Py_ssize_t j, n_sums = 0
    if TERMS[terms] != PRODUCTS:
        return padded(n_columns + 1)
    for j in range(n_columns + 1):
        n_sums += padded(j + 1)
    return n_sums


cdef void take_shares(void* argument) noexcept nogil:
    cdef Shares* shares = <Shares*>argument
    cdef long share
    while (share := take_next(&shares.next_share)) < shares.tallying.n_shares:
        shares.loops.add_share(
            &shares.tallying, <int>share, shares.scratch + share * shares.scratch_pitch
        )


def add_by_code(
    str terms, double[:, ::1] table not None, const int32_t[::1] codes not None,
    const double[:, :] rows not None, columns, bint weighted, double weight_scale,
    double rows_before,
):
    """Add some columns of rows, whose last column is s, to the records of their codes.

    terms="sums" adds s and s times each column. "products" adds s times the product of each two of
    1 and the columns. "scores" takes y and the error e, and adds s times 1, y, e, |e|, e², and the
    two parts of y².
    """
    cdef Shares shares
    cdef Tallying* tallying = &shares.tallying
    cdef Kernel kernel = kernel_in_force()
    cdef Py_ssize_t i, column, n_rows = codes.shape[0], n_columns = len(columns)
    cdef Py_ssize_t n_sums = count_sums(terms, n_columns)
    if n_rows == 0 or table.shape[0] == 0:
        return
    if table.shape[1] != LANES + 2 * n_sums or rows.shape[0] != n_rows or (
        n_rows > 1 and rows.strides[0] != 8
    ):
        raise ValueError("expected a record for each code, and contiguous columns")
    cdef size_t[::1] addresses = empty(n_columns + 1, np.uintp)
    for i in range(n_columns):
        column = range(rows.shape[1])[columns[i]]
        addresses[i] = <size_t>&rows[0, column]
    cdef Py_ssize_t n_threads = threads_for(<double>n_rows * n_sums)
    tallying.n_shares = 1  # A power of two, so that some bits of a code tell its share.
    while 2 * tallying.n_shares <= min(n_threads, table.shape[0]):
        tallying.n_shares *= 2
    # Processors fetch the memory around a record too, so neighbours go to the same thread.
    tallying.share_shift = 0
    while 6 * tallying.n_shares << tallying.share_shift <= min(table.shape[0], 400):
        tallying.share_shift += 1
    tallying.terms, tallying.n_terms, tallying.n_sums = TERMS[terms], padded(n_columns + 1), n_sums
    tallying.table, tallying.n_codes = &table[0, 0], table.shape[0]
    tallying.codes, tallying.n_rows, tallying.rows_before = &codes[0], n_rows, rows_before
    tallying.columns, tallying.n_columns = <const double**>&addresses[0], n_columns
    tallying.s, tallying.weighted = &rows[0, rows.shape[1] - 1], weighted
    tallying.weight_scale = weight_scale
    shares.loops, shares.next_share = &kernel.loops, 0
    shares.scratch_pitch = PITCH * (1 + 2 * tallying.n_terms)
    cdef char* memory = <char*>allocated(calloc(tallying.n_shares * shares.scratch_pitch + 8, 8))
    shares.scratch = <double*>(memory + (-<size_t>memory & 63))
    run_together(take_shares, &shares, tallying.n_shares)
    free(memory)


def add_to_records(
    double[:, :, :] sums not None, const int32_t[::1] codes not None,
    const double[:, :, :] terms not None,
):
    """Add each row's terms to its code's sums. The middle axis is `hi`, then maybe `lo`."""
    cdef Py_ssize_t row, j, code
    cdef double hi, lo, term, taken
    if terms.shape[0] != codes.shape[0] or (sums.shape[1], sums.shape[2]) != (2, terms.shape[2]):
        raise ValueError("expected terms of the shape of the sums, for each code")
    with nogil:
        for row in range(codes.shape[0]):
            code = codes[min(row + ENTRIES_AHEAD, codes.shape[0] - 1)]
            if 0 <= code < sums.shape[0] and sums.shape[2]:
                fetch(&sums[code, 0, 0])
            code = codes[row]
            for j in range(sums.shape[2] if 0 <= code < sums.shape[0] else 0):
                term = terms[row, 0, j]
                hi = sums[code, 0, j] + term
                taken = hi - sums[code, 0, j]
                lo = (sums[code, 0, j] - (hi - taken)) + (term - taken) + sums[code, 1, j]
                if terms.shape[1] == 2:
                    lo += terms[row, 1, j]
                sums[code, 0, j] = hi + lo
                sums[code, 1, j] = lo - (sums[code, 0, j] - hi)


def factor_within_levels(
    double[:, :, :, ::1] products not None, double[:, :, :, ::1] level_sums not None,
    const double[:, :, ::1] level_weights not None, const double[::1] noise not None,
):
    """Give, for each of G sets of rows, an R whose RᵀR is the scatter of m columns within levels.

    The shapes are (G, m, 2, padded(m)), (G, L, 2, padded(m)), (G, L, 2) and (G,), where 2 stands
    for `hi` and `lo`. Only the lower triangle of the products is read, and it is lost. The level
    sums become means. A column is done once less than the share `noise` of its square is left.
    """
    cdef Kernel kernel = kernel_in_force()
    cdef Factoring factoring
    cdef Py_ssize_t i, n = products.shape[0], m = products.shape[1], n_levels = level_sums.shape[1]
    shapes = list(map(np.shape, [products.base, level_sums.base, level_weights.base, noise.base]))
    if shapes != [(n, m, 2, padded(m)), (n, n_levels, 2, padded(m)), (n, n_levels, 2), (n,)]:
        raise ValueError("expected sums of matching shapes")
    result = np.zeros((n, m, m))
    cdef double[:, :, ::1] R = result
    cdef double[::1] scratch = empty(2 * (m + 2) * padded(m))
    factoring.n_columns, factoring.pitch, factoring.n_levels = m, padded(m), n_levels
    factoring.scratch = &scratch[0]
    with nogil:
        for i in range(n):
            factoring.products, factoring.R = &products[i, 0, 0, 0], &R[i, 0, 0]
            factoring.level_sums = &level_sums[i, 0, 0, 0]
            factoring.level_weights, factoring.noise = &level_weights[i, 0, 0], noise[i]
            kernel.loops.factor_products(&factoring)
    return result
