# A hash table that numbers distinct integers from 0, in the order in which they first come.

ctypedef fused integer:
    int8_t
    int16_t
    int32_t
    int64_t

cdef struct Entry:
    int64_t value
    int64_t rows_through  # The value's position plus one, or 0 in an empty entry.


@cython.final
cdef class Numbering:
    """The distinct integers, or pairs of codes, that have been seen so far."""

    cdef Entry* entries
    cdef int bits  # There are 2 to this power entries.
    cdef Py_ssize_t count

    def __cinit__(self):
        self.bits = 8
        self.entries = <Entry*>allocated(calloc(1 << self.bits, sizeof(Entry)))

    def __dealloc__(self):
        free(self.entries)

    def __len__(self):
        return self.count

    def positions(self, numbers, absent):
        """Give each row's position, or −1 if it is absent, and the first row of each new number."""
        size = numbers.itemsize
        absent = None if absent is None else np.ascontiguousarray(absent).view(np.uint8)
        if size == 8:
            return number_rows[int64_t](self, numbers, None, absent)
        if size == 4:
            return number_rows[int32_t](self, numbers, None, absent)
        if size == 2:
            return number_rows[int16_t](self, numbers, None, absent)
        return number_rows[int8_t](self, numbers, None, absent)

    def positions_of_pairs(self, first, second):
        """Do the same for pairs of codes. A pair with a negative code is absent."""
        return number_rows[int32_t](self, first, second, None)


cdef inline Entry* entry_for(Entry* entries, int bits, int64_t value) noexcept nogil:
    # Multiplying by 2⁶⁴ over the golden ratio spreads consecutive integers evenly.
    cdef size_t i = (<uint64_t>value * <uint64_t>0x9E3779B97F4A7C15) >> (64 - bits)
    while entries[i].value != value and entries[i].rows_through:
        i = (i + 1) & ((<size_t>1 << bits) - 1)
    return entries + i


cdef bint make_room(Numbering numbering) noexcept nogil:
    """Keep most entries empty, the more so while the table is small, as collisions are slow."""
    cdef size_t i, size = <size_t>1 << numbering.bits
    cdef int bits = numbering.bits + 1
    if <size_t>numbering.count * (8 if size < 65536 else 2) < size:
        return True
    cdef Entry* entries = <Entry*>calloc(2 * size, sizeof(Entry))
    if not entries:
        return False
    for i in range(size):
        if numbering.entries[i].rows_through:
            entry_for(entries, bits, numbering.entries[i].value)[0] = numbering.entries[i]
    free(numbering.entries)
    numbering.entries, numbering.bits = entries, bits
    return True


cdef tuple number_rows(
    Numbering numbering, const integer[::1] numbers, const int32_t[::1] second,
    const uint8_t[::1] absent,
):
    cdef Py_ssize_t row, n_new = 0, n_rows = numbers.shape[0]
    cdef bint is_paired = second is not None, has_absent = absent is not None, has_room = True
    cdef int64_t value
    cdef Entry* entry
    if (is_paired and second.shape[0] != n_rows) or (has_absent and absent.shape[0] != n_rows):
        raise ValueError("expected columns of one length")
    result = empty(n_rows, np.int32), empty(n_rows, np.int64)
    cdef int32_t[::1] positions = result[0]
    cdef int64_t[::1] first_rows = result[1]
    with nogil:
        for row in range(n_rows):
            value = numbers[row]
            if (has_absent and absent[row]) or (is_paired and (value | second[row]) < 0):
                positions[row] = -1
                continue
            if is_paired:
                value = value * 0x9E3779B1LL + second[row]  # The factor is above any code.
            entry = entry_for(numbering.entries, numbering.bits, value)
            if entry.rows_through:
                positions[row] = <int32_t>(entry.rows_through - 1)
                continue
            positions[row] = <int32_t>numbering.count
            numbering.count += 1
            entry[0] = Entry(value, numbering.count)
            first_rows[n_new] = row
            n_new += 1
            has_room = make_room(numbering)
            if not has_room:
                break
    if not has_room:
        allocated(NULL)
    return result[0], result[1][:n_new]


def translate(int32_t[::1] codes, const int32_t[::1] new_codes):
    """Replace each code by its new one. A code that has none, such as −1, is left as it is."""
    cdef Py_ssize_t row
    with nogil:
        for row in range(codes.shape[0]):
            if <size_t>codes[row] < <size_t>new_codes.shape[0]:
                codes[row] = new_codes[codes[row]]
