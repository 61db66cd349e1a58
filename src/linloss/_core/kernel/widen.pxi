# From a column as it is stored to float64, with NaN where a value is missing.

ctypedef long double long_double

ctypedef fused number:
    double
    float
    long_double
    int8_t
    int16_t
    int32_t
    int64_t
    uint8_t
    uint16_t
    uint32_t
    uint64_t


cdef void widen_numbers(
    const number* values, Py_ssize_t stride, Py_ssize_t n, double* target
) noexcept nogil:
    cdef Py_ssize_t i, done = 0
    cdef lanes x
    if stride == sizeof(number):
        for i in range(n):
            target[i] = <double>values[i]
        return
    if number is double or number is float:
        while done + LANES <= n:
            transpose_1(number is float, <const char*>values + done * stride, stride, &x)
            store(target + done, x)
            done += LANES
    for i in range(done, n):
        target[i] = <double>(<const number*>(<const char*>values + i * stride))[0]


cdef void decode_halves(double* target, Py_ssize_t n) noexcept nogil:
    """Replace each float16 bit pattern, widened as an integer, by its value."""
    cdef Py_ssize_t i
    cdef int32_t half, exponent, digits, bits
    cdef float unit
    for i in range(n):
        half = <int32_t>target[i]
        exponent = (half >> 10) & 31
        digits = (half & 1023) | ((exponent > 0) << 10)
        # The float32 for ±2^(exponent − 25), the last digit's worth; ±∞ or NaN at the top.
        bits = (exponent + (exponent == 0) + 102) << 23
        bits |= -(exponent == 31) & (0x7F800000 | (half & 1023))
        bits |= -(half >> 15) & ~0x7FFFFFFF
        memcpy(&unit, &bits, 4)
        target[i] = unit * digits


cdef void widen_values(
    Kind kind, const char* values, Py_ssize_t stride, Py_ssize_t n, double* target
) noexcept nogil:
    cdef Py_ssize_t i
    if kind == KIND_FLOAT64:
        widen_numbers(<const double*>values, stride, n, target)
    elif kind == KIND_FLOAT32:
        widen_numbers(<const float*>values, stride, n, target)
    elif kind == KIND_LONG_DOUBLE:
        widen_numbers(<const long_double*>values, stride, n, target)
    elif kind == KIND_INT8:
        widen_numbers(<const int8_t*>values, stride, n, target)
    elif kind == KIND_INT16:
        widen_numbers(<const int16_t*>values, stride, n, target)
    elif kind == KIND_INT32:
        widen_numbers(<const int32_t*>values, stride, n, target)
    elif kind == KIND_INT64:
        widen_numbers(<const int64_t*>values, stride, n, target)
    elif kind == KIND_UINT8 or kind == KIND_BOOL:
        widen_numbers(<const uint8_t*>values, stride, n, target)
    elif kind == KIND_UINT16 or kind == KIND_FLOAT16:
        widen_numbers(<const uint16_t*>values, stride, n, target)
    elif kind == KIND_UINT32:
        widen_numbers(<const uint32_t*>values, stride, n, target)
    else:
        widen_numbers(<const uint64_t*>values, stride, n, target)
    if kind == KIND_FLOAT16:
        decode_halves(target, n)
    elif kind == KIND_BOOL:
        for i in range(n):
            target[i] = min(target[i], 1.0)  # NumPy takes any byte but 0 as True.


cdef inline void copy_items(
    Py_ssize_t size, const Segment* segment, const char* values, Py_ssize_t n, char* target
) noexcept nogil:
    cdef Py_ssize_t i, byte, stride = segment.stride
    cdef char item[16]
    cdef char reverse[16]
    if segment.swapped:
        for i in range(n):
            memcpy(item, values + i * stride, size)
            for byte in range(size):
                reverse[byte] = item[size - 1 - byte]
            memcpy(target + i * size, reverse, size)
    else:
        for i in range(n):
            memcpy(target + i * size, values + i * stride, size)


cdef void widen_awkward(
    const Segment* segment, const char* values, Py_ssize_t n, double* target
) noexcept nogil:
    """Swap the bytes and align the values first."""
    cdef long_double aligned[TILE]
    if segment.item_size == 8:
        copy_items(8, segment, values, n, <char*>aligned)
    elif segment.item_size == 4:
        copy_items(4, segment, values, n, <char*>aligned)
    else:
        copy_items(segment.item_size, segment, values, n, <char*>aligned)
    widen_values(segment.kind, <const char*>aligned, segment.item_size, n, target)


cdef inline int bit_at(const unsigned char* bits, Py_ssize_t position) noexcept nogil:
    return (bits[position >> 3] >> (position & 7)) & 1


cdef void mark_nulls(
    const unsigned char* validity, Py_ssize_t first_bit, Py_ssize_t n, double* target
) noexcept nogil:
    cdef Py_ssize_t i = 0
    while i < n:
        if (first_bit + i) & 7 == 0 and validity[(first_bit + i) >> 3] == 255:
            i += 8
            continue
        if not bit_at(validity, first_bit + i):
            target[i] = NAN
        i += 1


cdef inline const char* address_in(
    const Segment* segment, Py_ssize_t row, Py_ssize_t index
) noexcept nogil:
    return (
        segment.values + (row - segment.first_row) * segment.stride + index * segment.column_stride
    )


cdef void widen(
    const Segment* segment, Py_ssize_t row, Py_ssize_t index, Py_ssize_t n, double* target
) noexcept nogil:
    """Write n rows, from `row` on, of the segment's column `index`."""
    cdef Py_ssize_t i, first_bit = <Py_ssize_t>segment.arrow.offset + row - segment.first_row
    cdef const char* mask
    if segment.kind == KIND_BIT:
        for i in range(n):
            target[i] = bit_at(<const unsigned char*>segment.values, first_bit + i)
    elif segment.swapped or segment.unaligned:
        widen_awkward(segment, address_in(segment, row, index), n, target)
    else:
        widen_values(segment.kind, address_in(segment, row, index), segment.stride, n, target)
    if segment.validity:
        mark_nulls(segment.validity, first_bit, n, target)
    if segment.mask:
        mask = segment.mask + row * segment.mask_stride + index * segment.mask_column_stride
        for i in range(n):
            if mask[i * segment.mask_stride]:
                target[i] = NAN


cdef inline const Segment* segment_at(
    Batch batch, SegmentRange column, Py_ssize_t row
) noexcept nogil:
    cdef const Segment* segment = batch.segments + column.first_segment
    cdef Py_ssize_t half, n = column.n_segments
    while n > 1:
        half = n // 2
        if segment[half].first_row <= row:
            segment += half
        n -= half
    return segment


cdef inline void copy_column(
    const Segment* segment, Py_ssize_t index, Py_ssize_t row, Py_ssize_t end, double* target
) noexcept nogil:
    """Widen the rows up to `end`, starting in their segment and going on through the next."""
    cdef Py_ssize_t n
    while row < end:
        n = min(end - row, segment.end_row - row, <Py_ssize_t>TILE)
        widen(segment, row, index, n, target)
        row += n
        target += n
        if row == segment.end_row:
            segment += 1


cdef void copy_rows(
    Batch batch, SegmentRange column, Py_ssize_t index, Py_ssize_t start, Py_ssize_t end,
    double* target,
) noexcept nogil:
    copy_column(segment_at(batch, column, start), index, start, end, target)
