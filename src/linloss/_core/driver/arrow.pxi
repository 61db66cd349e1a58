# Columns that come through Arrow's C stream interface, with their chunks and nulls in place.

cdef struct ArrowSchema:
    const char* format
    const char* name
    const char* metadata
    int64_t flags
    int64_t n_children
    void* children
    void* dictionary
    void (*release)(ArrowSchema*) noexcept nogil
    void* private_data

cdef struct ArrowArrayStream:
    int (*get_schema)(ArrowArrayStream*, ArrowSchema*) noexcept nogil
    int (*get_next)(ArrowArrayStream*, ArrowArray*) noexcept nogil
    void* get_last_error
    void* release
    void* private_data

cdef dict ARROW_KINDS = {
    b"g": (KIND_FLOAT64, 8), b"f": (KIND_FLOAT32, 4), b"e": (KIND_FLOAT16, 2), b"b": (KIND_BIT, 0),
    b"c": (KIND_INT8, 1), b"s": (KIND_INT16, 2), b"i": (KIND_INT32, 4), b"l": (KIND_INT64, 8),
    b"C": (KIND_UINT8, 1), b"S": (KIND_UINT16, 2), b"I": (KIND_UINT32, 4), b"L": (KIND_UINT64, 8),
}


cdef inline ArrowArrayStream* stream_in(capsule) except NULL:
    return <ArrowArrayStream*>PyCapsule_GetPointer(capsule, "arrow_array_stream")


cdef bint is_extension(const char* metadata) except -1:
    """Read Arrow's metadata: a count of pairs, then each key and each value after its length."""
    cdef int32_t i, length, n_pairs = 0
    if metadata:
        memcpy(&n_pairs, metadata, 4)
        metadata += 4
    for i in range(2 * n_pairs):
        memcpy(&length, metadata, 4)
        if i % 2 == 0 and metadata[4:4 + length] == b"ARROW:extension:name":
            return True
        metadata += 4 + length
    return False


cdef tuple arrow_kind(ArrowArrayStream* stream):
    cdef ArrowSchema schema
    if stream.get_schema(stream, &schema):
        raise OSError("an Arrow column did not give its type")
    # The numbers of a dictionary or of an extension type, such as a month, stand for other things.
    holds_numbers = schema.dictionary == NULL and not is_extension(schema.metadata)
    arrow_format = <bytes>schema.format
    schema.release(&schema)
    return ARROW_KINDS.get(arrow_format) if holds_numbers else None


def reads_in_place(values):
    """Whether a batch can take this Arrow column as it is."""
    capsule = values.__arrow_c_stream__()
    return arrow_kind(stream_in(capsule)) is not None


cdef int add_arrow_column(Batch batch, SegmentRange* column, values) except -1:
    # The capsule releases the stream; the batch releases each chunk.
    capsule = values.__arrow_c_stream__()
    cdef ArrowArrayStream* stream = stream_in(capsule)
    cdef ArrowArray chunk
    cdef Segment* segment
    cdef Kind kind
    cdef Py_ssize_t size
    if (found := arrow_kind(stream)) is None:
        raise TypeError("expected an Arrow column of real numbers")
    kind, size = found
    while True:
        if stream.get_next(stream, &chunk):
            raise OSError("an Arrow column did not give its values")
        if not chunk.release:
            return 0
        if chunk.length == 0:
            chunk.release(&chunk)
            continue
        segment = add_segment(batch, column, <Py_ssize_t>chunk.length)
        segment.arrow = chunk
        place_values(
            segment, kind, size, <const char*>chunk.buffers[1] + chunk.offset * size, size, 0
        )
        if chunk.null_count:
            segment.validity = <const unsigned char*>chunk.buffers[0]
            segment.is_plain = False
