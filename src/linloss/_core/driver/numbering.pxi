# A hash table that gives distinct values positions from 0, in the order in which they first come.
# A value is an integer, or an integer together with a second, shorter one.

ctypedef fused integer:
    int8_t
    int16_t
    int32_t
    int64_t

cdef enum:
    UNSEEN = -0x7FFFFFFF  # A row with a new value gets this, and later this plus its position.
    LOWEST_CODE = -0x3FFFFFFF
    ROWS_PER_LOOKUP = 8192  # A thread takes this many rows at a time.
    ENTRIES_AHEAD = 16  # In a large table, an entry is prefetched this many rows ahead.

cdef struct Entry:
    int64_t value
    int32_t second
    int32_t count  # The value's position plus one, or 0 in an empty entry.

cdef struct HashTable:
    Entry* entries
    int bits  # There are 2 to this power entries.

cdef struct Lookup:
    HashTable table
    const void* numbers
    Py_ssize_t item_size
    const int32_t* seconds  # This and the next two may be NULL.
    const uint8_t* absent
    const int32_t* codes_by_position
    bint are_codes  # Then a negative number makes its row absent.
    Py_ssize_t n_rows
    int32_t* codes
    long next_part
    long has_unseen


@cython.final
cdef class Numbering:
    """The distinct values that have been seen so far."""

    cdef HashTable table
    cdef Py_ssize_t count

    def __cinit__(self):
        self.table = HashTable(<Entry*>allocated(calloc(1 << 8, sizeof(Entry))), 8)

    def __dealloc__(self):
        free(self.table.entries)

    def __len__(self):
        return self.count

    def look_up(
        self, numbers, const int32_t[::1] seconds, absent, const int32_t[::1] codes_by_position
    ):
        """Give each row's code, or −1 if it is absent, and the first row of each new value.

        The rows of new values then need `translate`. Without `codes_by_position`, the numbers and
        the seconds are codes themselves, and a pair's code is its position.
        """
        cdef Lookup lookup
        cdef Buffer buffer
        cdef const uint8_t[::1] marks = None
        if absent is not None:
            marks = np.ascontiguousarray(absent).view(np.uint8)
        memset(&lookup, 0, sizeof(Lookup))
        locate(numbers := np.require(numbers, requirements=["C", "A"]), 1, &buffer)
        result = empty(buffer.n_rows, np.int32)
        if (
            (seconds is not None and seconds.shape[0] != buffer.n_rows)
            or (marks is not None and marks.shape[0] != buffer.n_rows)
            or (codes_by_position is not None and codes_by_position.shape[0] < self.count)
        ):
            raise ValueError("expected columns of one length, and a code for each position")
        if buffer.n_rows == 0:
            return result, empty(0, np.int64)
        cdef int32_t[::1] codes = result
        lookup.table, lookup.numbers, lookup.item_size = self.table, buffer.values, buffer.item_size
        lookup.n_rows, lookup.codes = buffer.n_rows, &codes[0]
        lookup.are_codes = codes_by_position is None
        if seconds is not None:
            lookup.seconds = &seconds[0]
        if marks is not None:
            lookup.absent = &marks[0]
        if codes_by_position is not None and self.count:
            lookup.codes_by_position = &codes_by_position[0]
        run_together(look_up_parts, &lookup, threads_for(8 * lookup.n_rows))
        return result, add_unseen(self, &lookup)


cdef inline size_t hash_of(HashTable table, int64_t value, int32_t second) noexcept nogil:
    # Multiplying by 2⁶⁴ over the golden ratio spreads consecutive integers evenly.
    cdef uint64_t mixed = <uint64_t>value + <uint64_t>second * <uint64_t>0x9E3779B1
    return (mixed * <uint64_t>0x9E3779B97F4A7C15) >> (64 - table.bits)


cdef inline Entry* entry_for(HashTable table, int64_t value, int32_t second) noexcept nogil:
    """Find a value's entry, or the empty one that it would take."""
    cdef size_t i = hash_of(table, value, second)
    while (table.entries[i].value != value or table.entries[i].second != second) and (
        table.entries[i].count
    ):
        i = (i + 1) & ((<size_t>1 << table.bits) - 1)
    return table.entries + i


cdef inline bint look_up_rows(
    Lookup lookup, const integer* numbers, Py_ssize_t start, Py_ssize_t end, bint is_plain
) noexcept nogil:
    """Code the rows whose values are known, and say whether others are left."""
    cdef Py_ssize_t row, ahead
    cdef int32_t count, second = 0
    cdef bint has_unseen = False
    for row in range(start, end):
        if not is_plain:
            if lookup.table.bits > 15 and (ahead := row + ENTRIES_AHEAD) < end:
                second = lookup.seconds[ahead] if lookup.seconds else 0
                fetch(lookup.table.entries + hash_of(lookup.table, numbers[ahead], second))
            second = lookup.seconds[row] if lookup.seconds else 0
            if (lookup.absent and lookup.absent[row]) or (
                lookup.are_codes and (numbers[row] | second) < 0
            ):
                lookup.codes[row] = -1
                continue
        count = entry_for(lookup.table, numbers[row], second).count
        if count == 0:
            lookup.codes[row], has_unseen = UNSEEN, True
        elif is_plain or not lookup.are_codes:
            lookup.codes[row] = lookup.codes_by_position[count - 1]
        else:
            lookup.codes[row] = count - 1
    return has_unseen


cdef inline bint look_up_part(
    Lookup lookup, const integer* numbers, Py_ssize_t start
) noexcept nogil:
    cdef Py_ssize_t end = min(start + ROWS_PER_LOOKUP, lookup.n_rows)
    if lookup.seconds or lookup.absent or lookup.are_codes or lookup.table.bits > 15:
        return look_up_rows(lookup, numbers, start, end, False)
    return look_up_rows(lookup, numbers, start, end, True)


cdef void look_up_parts(void* argument) noexcept nogil:
    """Threads only read the table. New values are added afterwards, in the order of the rows."""
    cdef Lookup* lookup = <Lookup*>argument
    cdef Py_ssize_t start
    cdef bint has_unseen
    while (start := take_next(&lookup.next_part) * <Py_ssize_t>ROWS_PER_LOOKUP) < lookup.n_rows:
        if lookup.item_size == 8:
            has_unseen = look_up_part(lookup[0], <const int64_t*>lookup.numbers, start)
        elif lookup.item_size == 4:
            has_unseen = look_up_part(lookup[0], <const int32_t*>lookup.numbers, start)
        elif lookup.item_size == 2:
            has_unseen = look_up_part(lookup[0], <const int16_t*>lookup.numbers, start)
        else:
            has_unseen = look_up_part(lookup[0], <const int8_t*>lookup.numbers, start)
        if has_unseen:
            atomic_set(&lookup.has_unseen, True)


cdef inline int64_t number_at(const Lookup* lookup, Py_ssize_t row) noexcept nogil:
    if lookup.item_size == 8:
        return (<const int64_t*>lookup.numbers)[row]
    if lookup.item_size == 4:
        return (<const int32_t*>lookup.numbers)[row]
    if lookup.item_size == 2:
        return (<const int16_t*>lookup.numbers)[row]
    return (<const int8_t*>lookup.numbers)[row]


cdef add_unseen(Numbering numbering, const Lookup* lookup):
    """Give the new values their positions, and return the first row of each."""
    result = empty(lookup.n_rows if lookup.has_unseen else 0, np.int64)
    cdef int64_t[::1] first_rows = result
    cdef Py_ssize_t row, n_new = 0
    cdef Entry* entry
    cdef int32_t second
    for row in range(first_rows.shape[0]):
        if lookup.codes[row] == UNSEEN:
            make_room(numbering)
            second = lookup.seconds[row] if lookup.seconds else 0
            entry = entry_for(numbering.table, number_at(lookup, row), second)
            if not entry.count:
                numbering.count += 1
                entry[0] = Entry(number_at(lookup, row), second, <int32_t>numbering.count)
                first_rows[n_new] = row
                n_new += 1
            lookup.codes[row] = entry.count - 1 + (0 if lookup.are_codes else <int32_t>UNSEEN)
    return result[:n_new]


cdef inline int make_room(Numbering numbering) except -1:
    """Keep most entries empty, the more so while the table is small, as collisions are slow."""
    cdef HashTable old = numbering.table
    cdef size_t i, size = <size_t>1 << old.bits
    if <size_t>numbering.count * (16 if size < 32768 else 2) < size:
        return 0
    if numbering.count > -LOWEST_CODE // 2:
        allocated(NULL)
    numbering.table = HashTable(<Entry*>allocated(calloc(2 * size, sizeof(Entry))), old.bits + 1)
    for i in range(size):
        if old.entries[i].count:
            entry_for(numbering.table, old.entries[i].value, old.entries[i].second)[0] = (
                old.entries[i]
            )
    free(old.entries)
    return 0


def translate(int32_t[::1] codes, const int32_t[::1] codes_by_position):
    """Give their codes to the rows whose values were new."""
    cdef Py_ssize_t row
    for row in range(codes.shape[0]):
        if codes[row] < LOWEST_CODE and codes[row] - UNSEEN < codes_by_position.shape[0]:
            codes[row] = codes_by_position[codes[row] - UNSEEN]
