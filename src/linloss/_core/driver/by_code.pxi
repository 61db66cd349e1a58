# Sums by group or by level. The loops are in kernel/by_code.pxi.
#
# No two threads may touch the same sums, and their number must not change the result. So:
#
# - The first codes, which are usually all, have their records in several copies. Blocks of rows go
#   to the copies in turn. The thread that reads a block adds it at once, while it is in its cache.
# - Further codes have one record each, and each thread takes the rows of a share of those codes.

cdef dict TERMS = {"sums": SUMS, "products": PRODUCTS, "scores": SCORES}

cdef struct Adder:
    Tallying tallying  # This is for the further codes, and for the whole batch.
    double* copies
    Py_ssize_t copy_pitch
    Py_ssize_t n_copied  # The codes below this one are in the copies.

# Some rows that have been copied out, and the threads' work on them.
cdef struct Parts:
    Adder adder
    const Loops* loops
    Output rows
    Py_ssize_t end_row
    long n_copies
    double* scratch
    long next_part


@cython.final
cdef class Adding:
    """How some columns of a batch's copied rows are added to the records of the rows' codes.

    terms="sums" adds s and s times each column. "products" adds s times the product of each two of
    1 and the columns. "scores" takes y and the error e, and adds s times 1, y, e, |e|, e², and the
    two parts of y². The last of the `columns` is that of s.
    """

    cdef Adder adder
    cdef Py_ssize_t width
    cdef tuple owners

    def __init__(
        self, str terms, const Py_ssize_t[::1] columns not None, const int32_t[::1] codes not None,
        double[:, :, ::1] copies not None, double[:, ::1] table not None, bint weighted,
        double weight_scale, double rows_before,
    ):
        cdef Tallying* tallying = &self.adder.tallying
        cdef Py_ssize_t n_columns = columns.shape[0] - 1, n_sums = count_sums(terms, n_columns)
        if copies.shape[0] != COPIES or not copies.shape[2] == table.shape[1] == LANES + 2 * n_sums:
            raise ValueError("expected records of the size that these terms need")
        self.owners, self.width = (columns, codes, copies, table), np.max(columns) + 1
        tallying.terms, tallying.n_sums = TERMS[terms], n_sums
        tallying.columns, tallying.n_columns = &columns[0], n_columns
        tallying.n_terms, tallying.n_rows = padded(n_columns + 1), codes.shape[0]
        tallying.weighted, tallying.weight_scale = weighted, weight_scale
        tallying.n_codes, tallying.rows_before, tallying.n_shares = table.shape[0], rows_before, 1
        self.adder.n_copied = tallying.first_code = min(copies.shape[1], table.shape[0])
        if codes.shape[0] and self.adder.n_copied:
            tallying.codes, tallying.table = &codes[0], &table[0, 0]
            self.adder.copies = &copies[0, 0, 0]
            self.adder.copy_pitch = copies.shape[1] * copies.shape[2]

    @property
    def has_further_codes(self):
        return self.adder.n_copied < self.adder.tallying.n_codes

    def add(self, const double[:, :] rows not None, Py_ssize_t first_row, bint to_copies):
        """Add rows that have been copied out: those of the further codes, and maybe the others."""
        cdef Parts parts
        cdef Tallying* tallying = &parts.adder.tallying
        cdef Kernel kernel = kernel_in_force()
        cdef Py_ssize_t n_rows = rows.shape[0], n_threads
        parts.adder, parts.loops, parts.end_row = self.adder, &kernel.loops, first_row + n_rows
        if not 0 <= first_row <= parts.end_row <= tallying.n_rows or rows.shape[1] < self.width or (
            n_rows > 1 and rows.strides[0] != 8
        ):
            raise ValueError("expected a code for each row, and contiguous columns")
        if n_rows == 0 or not tallying.codes:
            return
        parts.rows = Output(<char*>&rows[0, 0], 8, rows.strides[1], first_row)
        parts.n_copies, parts.next_part = COPIES * to_copies, 0
        n_threads = threads_for(<double>n_rows * tallying.n_sums)
        # The shares are a power of two in number, so that some bits of a code tell its share.
        while 2 * tallying.n_shares <= min(n_threads, tallying.n_codes - tallying.first_code):
            tallying.n_shares *= 2
        # Processors fetch the memory around a record too, so neighbours go to the same thread.
        while 6 * tallying.n_shares << tallying.share_shift <= min(tallying.n_codes, 400):
            tallying.share_shift += 1
        cdef Py_ssize_t n_parts = parts.n_copies + tallying.n_shares
        cdef char* memory = <char*>allocated(calloc(n_parts * scratch_for(&parts.adder) + 8, 8))
        parts.scratch = <double*>(memory + (-<size_t>memory & 63))
        run_together(add_parts, &parts, min(n_threads, n_parts))
        free(memory)


cdef inline Py_ssize_t scratch_for(const Adder* adder) noexcept nogil:
    return PITCH * (1 + 2 * adder.tallying.n_terms)


cdef inline Tallying on_rows(
    const Adder* adder, Output rows, Py_ssize_t start, Py_ssize_t stop
) noexcept nogil:
    """Narrow the work down to the batch's rows from `start` to `stop`, which `rows` holds."""
    cdef Tallying tallying = adder.tallying
    tallying.rows = <const double*>rows.values + (start - rows.first_row)
    tallying.pitch, tallying.n_rows = rows.column_stride // 8, stop - start
    tallying.codes += start
    tallying.rows_before += start
    return tallying


cdef void add_to_copy(
    const Loops* loops, const Adder* adder, Py_ssize_t copy, Output rows, Py_ssize_t start,
    Py_ssize_t stop, double* scratch,
) noexcept nogil:
    cdef Tallying tallying = on_rows(adder, rows, start, stop)
    tallying.table = adder.copies + copy * adder.copy_pitch
    tallying.first_code, tallying.n_codes, tallying.n_shares = 0, adder.n_copied, 1
    if adder.copies:
        loops.add_share(&tallying, 0, scratch)


cdef void add_parts(void* argument) noexcept nogil:
    """A part is one copy's tiles, or one share of the further codes."""
    cdef Parts* parts = <Parts*>argument
    cdef Tallying tallying = on_rows(&parts.adder, parts.rows, parts.rows.first_row, parts.end_row)
    cdef long part
    cdef Py_ssize_t start
    cdef double* scratch
    while (part := take_next(&parts.next_part)) < parts.n_copies + tallying.n_shares:
        scratch = parts.scratch + part * scratch_for(&parts.adder)
        start = parts.rows.first_row + part * TILE
        while part < parts.n_copies and start < parts.end_row:
            add_to_copy(
                parts.loops, &parts.adder, part, parts.rows, start,
                min(start + TILE, parts.end_row), scratch,
            )
            start += COPIES * TILE
        if part >= parts.n_copies and tallying.first_code < tallying.n_codes:
            parts.loops.add_share(&tallying, <int>(part - parts.n_copies), scratch)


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
