# The tile loader: up to TILE rows of any batch, as contiguous float64 columns.
#
# A void row is padding or a skipped row. Its y and its weight are 0, and `clear_void` makes any
# other column 0 there, so that it adds nothing to any sum.

cdef enum:
    STREAMS_FROM = 131072  # Values in a batch past which it is unlikely to sit in a near cache.

cdef struct Tile:
    Py_ssize_t first_row
    Py_ssize_t n_rows
    Py_ssize_t n_padded
    Py_ssize_t n_live
    bint streams
    bint weighted
    const double* y
    const double* s
    double weight  # Σ s
    double heaviest  # The largest weight of the block so far, before scaling.
    Py_ssize_t panel_start  # First column now in `x`, or −1.
    const double* x[PANEL]
    # Scratch columns.
    double* live  # 1, or 0 in a void row.
    bint all_live
    double* y_copy
    double* s_copy
    double* spare
    double* second_spare
    double* y_hat
    double* columns

cdef enum:
    SINGLE_COLUMNS = 5


cdef inline Py_ssize_t n_y_hat_columns(const Shape* shape, Py_ssize_t n_features) noexcept nogil:
    """With one panel, candidates are finished a few at a time; with more, all wait for the last."""
    if n_features > PANEL:
        return shape.group_size
    return min(shape.group_size, <Py_ssize_t>CANDIDATES)


cdef Py_ssize_t scratch_size(const Shape* shape, Py_ssize_t n_features) noexcept nogil:
    cdef Py_ssize_t n_columns = max(min(n_features, <Py_ssize_t>PANEL), shape.n_moments)
    return PITCH * (SINGLE_COLUMNS + n_y_hat_columns(shape, n_features) + n_columns)


cdef void lay_out_tile(Job job, Batch batch, double* scratch, Tile* tile) noexcept nogil:
    tile.streams = batch.n_rows * (batch.n_features + 1) > STREAMS_FROM
    tile.weighted = batch.sample_weight.n_segments > 0
    tile.heaviest = 0
    tile.all_live = False
    tile.live = scratch
    tile.y_copy = scratch + PITCH
    tile.s_copy = scratch + 2 * PITCH
    tile.spare = scratch + 3 * PITCH
    tile.second_spare = scratch + 4 * PITCH
    tile.y_hat = scratch + SINGLE_COLUMNS * PITCH
    tile.columns = tile.y_hat + n_y_hat_columns(&job.shape, job.n_features) * PITCH


cdef inline void prefetch_column(const Segment* segment, size_t address) noexcept nogil:
    cdef Py_ssize_t line
    if segment.stride == 8:
        for line in range(TILE * 8 // LINE):
            prefetch(address + line * LINE)
    elif 0 < segment.stride < LINE:
        for line in range(TILE * segment.stride // LINE):
            prefetch(address + line * LINE)


cdef const double* load_column(
    Batch batch, const Tile* tile, Column column, Py_ssize_t index, Py_ssize_t columns_ahead,
    bint copies, double* target,
) noexcept nogil:
    """Point at the tile's values where they lie, if they need no change, else at a copy."""
    cdef Py_ssize_t row = tile.first_row
    cdef const Segment* segment = segment_at(batch, column, row)
    cdef const char* values = address_in(segment, row, index)
    if tile.streams:
        if columns_ahead:
            prefetch_column(segment, <size_t>values + columns_ahead * segment.column_stride)
        else:
            prefetch_column(segment, <size_t>values + TILE * segment.stride)
    if (
        segment.kind == KIND_FLOAT64 and segment.stride == 8 and row + TILE <= segment.end_row
        and not (copies or segment.swapped or segment.unaligned or segment.mask or segment.validity)
    ):
        return <const double*>values
    copy_column(segment, index, row, row + tile.n_rows, target)
    fill(target + tile.n_rows, 0, tile.n_padded - tile.n_rows)
    return target


cdef void load_columns(
    Batch batch, Tile* tile, Py_ssize_t first, Py_ssize_t n, bint copies, double* target
) noexcept nogil:
    """Point `tile.x` at n ≤ PANEL features. Copies go to `target`, PITCH apart."""
    cdef Py_ssize_t i, ahead
    if batch.layout == FLOAT64_ROWS:
        sweep_rows(
            False, batch.X64, tile.first_row, tile.n_rows, first, n, tile.streams, NULL, 0, target
        )
    elif batch.layout == FLOAT32_ROWS:
        sweep_rows(
            False, batch.X32, tile.first_row, tile.n_rows, first, n, tile.streams, NULL, 0, target
        )
    for i in range(n):
        if batch.layout != BY_COLUMN:
            fill(target + i * PITCH + tile.n_rows, 0, tile.n_padded - tile.n_rows)
            tile.x[i] = target + i * PITCH
        elif batch.columns:
            tile.x[i] = load_column(
                batch, tile, batch.columns[first + i], 0, 0, copies, target + i * PITCH
            )
        else:
            ahead = n if first + i + n < batch.n_features else 0
            tile.x[i] = load_column(
                batch, tile, batch.matrix, first + i, ahead, copies, target + i * PITCH
            )
    tile.panel_start = -1


cdef inline Py_ssize_t panel_width(Job job, Batch batch) noexcept nogil:
    return 8 if job.shape.group_size == 1 and batch.layout == BY_COLUMN else PANEL


cdef inline Py_ssize_t load_panel(
    Job job, Batch batch, Tile* tile, Py_ssize_t first
) noexcept nogil:
    """Point `tile.x` at the features from `first` on, and say how many."""
    cdef Py_ssize_t n = min(panel_width(job, batch), job.n_features - first)
    if tile.panel_start != first:
        # Columns that several candidates read are worth an aligned copy.
        load_columns(batch, tile, first, n, job.shape.group_size > CANDIDATES, tile.columns)
        tile.panel_start = first
    return n


cdef const double* clear_void(
    const Tile* tile, const double* values, double* target
) noexcept nogil:
    cdef Py_ssize_t i
    if tile.all_live:
        return values
    for i in range(tile.n_padded // LANES):
        store(
            target + i * LANES,
            where_positive(load(tile.live + i * LANES), load(values + i * LANES)),
        )
    return target


cdef double screen(Tile* tile, const double* const* columns, Py_ssize_t n) noexcept nogil:
    """Make `live` NaN in the rows that are not finite, and return the largest magnitude."""
    cdef Py_ssize_t step, i, j, row
    cdef lanes x
    cdef lanes live[2]
    cdef lanes peaks[2]
    peaks[0] = peaks[1] = splat(0)
    for step in range(tile.n_padded // (2 * LANES)):
        row = step * 2 * LANES
        for j in range(2):
            live[j] = load(tile.live + row + j * LANES)
        for i in range(n):
            for j in range(2):
                x = load(columns[i] + row + j * LANES)
                live[j] = add(live[j], sub(x, x))
                peaks[j] = larger(absolute(x), peaks[j])
        for j in range(2):
            store(tile.live + row + j * LANES, live[j])
    return largest_lane(larger(peaks[0], peaks[1]))


cdef bint void_missing_rows(Job job, Batch batch, Tile* tile) noexcept nogil:
    """Make void each row with a NaN. Fail on an infinity, which is never just a gap."""
    cdef Py_ssize_t i, n, first = 0
    cdef double magnitude = screen(tile, &tile.s, 1) if tile.weighted else 0
    if tile.y:
        magnitude = max(magnitude, screen(tile, &tile.y, 1))
    while first < job.n_features:
        n = load_panel(job, batch, tile, first)
        magnitude = max(magnitude, screen(tile, tile.x, n))
        first += n
    for i in range(tile.n_padded // LANES):
        store(tile.live + i * LANES, where_positive(load(tile.live + i * LANES), splat(1)))
    tile.n_live = <Py_ssize_t>tile_sum(VALUE, tile.live, NULL, tile.n_padded)
    return magnitude <= DBL_MAX


cdef void open_tile(
    Job job, Batch batch, Tile* tile, Py_ssize_t first_row, bint screens, Slot* slot
) noexcept nogil:
    """Load y and the weights, settle which rows are void, and count the others."""
    cdef bint sound = True
    tile.first_row = first_row
    tile.n_rows = tile.n_live = min(<Py_ssize_t>TILE, batch.n_rows - first_row)
    tile.n_padded = (tile.n_rows + STRIP - 1) // STRIP * STRIP
    tile.panel_start = -1
    if not tile.all_live or tile.n_rows < TILE:
        fill(tile.live, 1, tile.n_rows)
        fill(tile.live + tile.n_rows, 0, tile.n_padded - tile.n_rows)
    tile.y, tile.s = NULL, tile.live
    if batch.y.n_segments:
        tile.y = load_column(batch, tile, batch.y, 0, 0, False, tile.y_copy)
    if tile.weighted:
        tile.s = load_column(batch, tile, batch.sample_weight, 0, 0, False, tile.s_copy)
        sound = largest(tile.s, -1, tile.n_padded) == 0
    if screens:
        sound &= void_missing_rows(job, batch, tile)
    tile.all_live = tile.n_live == tile.n_padded
    if tile.y and tile.n_live < tile.n_rows:
        tile.y = clear_void(tile, tile.y, tile.y_copy)

    slot.n += tile.n_live
    slot.n_skipped += tile.n_rows - tile.n_live
    if tile.weighted:
        tile.s = clear_void(tile, tile.s, tile.s_copy)
        tile.heaviest = max(tile.heaviest, largest(tile.s, 1, tile.n_padded))
        slot.n_positive += tile_sum(IS_POSITIVE, tile.s, NULL, tile.n_padded)
        if slot.weight_exponent:
            scale(tile.s_copy, tile.s, ldexp(1, -<int>slot.weight_exponent), tile.n_padded)
            tile.s = tile.s_copy
        tile.weight = tile_sum(VALUE, tile.s, NULL, tile.n_padded)
    else:
        slot.n_positive += tile.n_live
        tile.weight = tile.n_live
    if not sound:
        tile.weight = NAN
