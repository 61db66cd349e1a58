# Adding rows to the sums of their group or level, to about 32 digits.
# driver/by_code.pxi says how threads share this work.

cdef enum:
    FEW_CODES = 64  # With no more codes than this, a tile has several rows of each.
    ROWS_AHEAD = 8  # A row's sums are prefetched this many rows before they are needed.


cdef void add_share(const Tallying* tallying, int share, double* scratch) noexcept nogil:
    """Add, in order, the rows of one share of the codes. `scratch` holds finite numbers."""
    cdef int32_t rows[TILE + 1]
    cdef Py_ssize_t i, n, tile, width = tallying.n_terms
    cdef bint is_whole
    cdef double* s = scratch
    cdef double* columns = scratch + PITCH
    cdef double* terms = columns + width * PITCH  # The same values, row after row.
    for tile in range((tallying.n_rows + TILE - 1) // TILE):
        n = choose_rows(tallying, share, tile * TILE, rows)
        is_whole = n == TILE
        if n == 0:
            continue
        if tallying.terms == PRODUCTS and 1 < tallying.n_codes <= FEW_CODES:
            is_whole = False
            sort_by_code(tallying.codes, rows, n)
        for i in range(tallying.n_columns + 1):
            gather(
                tallying.rows + tallying.columns[i] * tallying.pitch, rows, n, is_whole,
                s if i == tallying.n_columns else columns + (i + 1) * PITCH,
            )
        complete_terms(tallying, s, columns, n)
        transpose_terms(columns, width, n, terms)
        # Each call has constant arguments, so the compiler makes a loop for each case.
        if tallying.terms == SCORES and tallying.weighted:
            add_rows(tallying, rows, n, s, terms, LANES, True, True)
        elif tallying.terms == SCORES:
            add_rows(tallying, rows, n, s, terms, LANES, True, False)
        elif tallying.terms == SUMS:
            add_rows(tallying, rows, n, s, terms, width, False, tallying.weighted)
        elif tallying.weighted:
            add_runs(tallying, rows, n, s, terms, True)
        else:
            add_runs(tallying, rows, n, s, terms, False)


cdef inline Py_ssize_t choose_rows(
    const Tallying* tallying, int share, Py_ssize_t first, int32_t* rows
) noexcept nogil:
    """List the share's rows in a tile. A negative code is in no share."""
    cdef Py_ssize_t row, n = 0
    cdef const int32_t* codes = tallying.codes
    cdef uint32_t code, first_code = <uint32_t>tallying.first_code, mask = tallying.n_shares - 1
    cdef uint32_t n_taken = <uint32_t>tallying.n_codes - first_code
    cdef int shift = tallying.share_shift
    cdef uint32_t n_others = mask
    prefetch_bytes(<size_t>(codes + first) + 2 * TILE * 4, TILE * 4)
    if first + TILE <= tallying.n_rows:  # The compiler makes vectors of these two loops.
        for row in range(TILE):
            n_others |= <uint32_t>codes[first + row] - first_code >= n_taken
        if not n_others:
            for row in range(TILE):
                rows[row] = <int32_t>first + <int32_t>row
            return TILE
    for row in range(first, min(first + TILE, tallying.n_rows)):
        code = <uint32_t>codes[row]
        rows[n] = <int32_t>row
        n += ((code >> shift & mask) == <uint32_t>share) & (code - first_code < n_taken)
    return n


cdef void sort_by_code(const int32_t* codes, int32_t* rows, Py_ssize_t n) noexcept nogil:
    cdef int32_t unsorted[TILE]
    cdef int starts[FEW_CODES + 1]
    cdef Py_ssize_t i
    memcpy(unsorted, rows, n * sizeof(int32_t))
    memset(starts, 0, sizeof(starts))
    for i in range(n):
        starts[codes[rows[i]] + 1] += 1
    for i in range(FEW_CODES):
        starts[i + 1] += starts[i]
    for i in range(n):
        rows[starts[codes[unsorted[i]]]] = unsorted[i]
        starts[codes[unsorted[i]]] += 1


cdef inline void gather(
    const double* column, const int32_t* rows, Py_ssize_t n, bint is_whole, double* target
) noexcept nogil:
    cdef Py_ssize_t i
    if is_whole:
        for i in range(0, TILE, 8):
            store(target + i, load(column + rows[0] + i))
        return
    for i in range(n):
        target[i] = column[rows[i]]
    prefetch_bytes(<size_t>(column + rows[0] // TILE * TILE + TILE), TILE * 8)


cdef inline void complete_terms(
    const Tallying* tallying, double* s, double* columns, Py_ssize_t n
) noexcept nogil:
    """Make the first term 1. For scores, derive the others from y and the error."""
    cdef Py_ssize_t i, row
    cdef lanes is_used, y, error
    for row in range(0, n, 8):
        is_used = load(s + row)
        store(s + row, mul(is_used, splat(tallying.weight_scale)))
        store(columns + row, where_positive(is_used, splat(1)))
        if tallying.terms == SCORES:
            y = where_positive(is_used, load(columns + PITCH + row))
            error = where_positive(is_used, load(columns + 2 * PITCH + row))
            store(columns + 3 * PITCH + row, absolute(error))
            store(columns + 4 * PITCH + row, mul(error, error))
            store_wide(columns + 5 * PITCH + row, PITCH, exact_product(y, y))
        elif tallying.weighted:  # A huge value must not overflow in a row that has no weight.
            for i in range(1, tallying.n_columns + 1):
                y = load(columns + i * PITCH + row)
                store(columns + i * PITCH + row, where_positive(is_used, y))


cdef inline void transpose_terms(
    const double* columns, Py_ssize_t width, Py_ssize_t n, double* terms
) noexcept nogil:
    cdef lanes of_row[4]
    cdef Py_ssize_t first, row, i
    for first in range(0, width, 8):
        for row in range(0, n, 4):
            transpose_4(False, <const char*>(columns + first * PITCH + row), PITCH * 8, of_row)
            for i in range(4):
                store(terms + (row + i) * width + first, of_row[i])


cdef inline Counts* counts_for(const Tallying* tallying, int32_t row) noexcept nogil:
    """Find the record of a row's code: its counts, then each sum's `hi`, then each `lo`."""
    return <Counts*>(tallying.table + tallying.codes[row] * (LANES + 2 * tallying.n_sums))


cdef inline void prefetch_record(
    const Tallying* tallying, const int32_t* rows, Py_ssize_t i, Py_ssize_t n, Py_ssize_t n_sums
) noexcept nogil:
    if tallying.n_codes * n_sums > 2048 and i + ROWS_AHEAD < n:
        prefetch_bytes(
            <size_t>counts_for(tallying, rows[i + ROWS_AHEAD]), min(8 * (LANES + 2 * n_sums), 2048)
        )


cdef inline void add_rows(
    const Tallying* given, const int32_t* rows, Py_ssize_t n, const double* s,
    const double* terms, Py_ssize_t width, bint keeps_peak, bint weighted,
) noexcept nogil:
    """Add s times each term, and note the largest |ŷ − y| with the first row that has it."""
    cdef Tallying tallying = given[0]  # The compiler knows that no store changes a copy.
    cdef Py_ssize_t i, first
    cdef Counts* counts
    cdef double* sums
    cdef Wide term
    for i in range(n):
        prefetch_record(&tallying, rows, i, n, width)
        counts = counts_for(&tallying, rows[i])
        counts.n_rows += 1
        counts.n_used += terms[i * width]
        if keeps_peak and terms[i * width + 3] >= counts.peak.value and terms[i * width]:
            if terms[i * width + 3] > counts.peak.value or not counts.peak.rows_through:
                counts.peak = Peak(terms[i * width + 3], tallying.rows_before + rows[i] + 1)
        sums = <double*>counts + LANES
        for first in range(0, width, 8):
            term = wide(load(terms + i * width + first), splat(-0.0))
            if weighted:
                term = exact_product(splat(s[i]), term.hi)
            store_wide(sums + first, width, tidied(add_wide(load_wide(sums + first, width), term)))


cdef inline void add_runs(
    const Tallying* tallying, const int32_t* rows, Py_ssize_t n, const double* s,
    const double* terms, bint weighted,
) noexcept nogil:
    """Add s times the product of each two terms, for a run of rows with one code at a time."""
    cdef Py_ssize_t i, start = 0, end, width = tallying.n_terms
    cdef double n_used
    cdef bint is_sorted = tallying.n_codes <= FEW_CODES
    cdef Counts* counts
    while start < n:
        prefetch_record(tallying, rows, start, n, tallying.n_sums)
        end = start + 1
        # Rows that only another share's rows part do not make a run, as that depends on the shares.
        while end < n and tallying.codes[rows[end]] == tallying.codes[rows[start]] and (
            is_sorted or rows[end] == rows[end - 1] + 1
        ):
            end += 1
        counts = counts_for(tallying, rows[start])
        counts.n_rows += end - start
        n_used = 0
        for i in range(start, end):
            n_used += terms[i * width]
        counts.n_used += n_used
        add_products(
            tallying, s + start, terms + start * width, end - start, weighted,
            <double*>counts + LANES,
        )
        start = end


cdef inline void add_products(
    const Tallying* tallying, const double* s, const double* terms, Py_ssize_t n, bint weighted,
    double* sums,
) noexcept nogil:
    """The sums are a lower triangle, in which each line is padded to a multiple of eight."""
    cdef Py_ssize_t i, j, first, width = tallying.n_terms, to_lo = tallying.n_sums
    cdef Wide total
    for j in range(tallying.n_columns + 1):
        for first in range(0, j + 1, 8):
            total = product_term(s, terms, j, first, weighted)
            for i in range(1, n):
                total = add_wide(total, product_term(s + i, terms + i * width, j, first, weighted))
            store_wide(sums, to_lo, tidied(add_wide(load_wide(sums, to_lo), total)))
            sums += LANES


cdef inline Wide product_term(
    const double* s, const double* terms, Py_ssize_t j, Py_ssize_t first, bint weighted
) noexcept nogil:
    cdef Wide product = exact_product(splat(terms[j]), load(terms + first))
    return scaled_wide(product, splat(s[0])) if weighted else product
