# A block is a fixed run of tiles with totals of its own, whichever thread takes it.

cdef enum:
    EFFORT_BETWEEN_CHECKS = 262144


cdef void open_tile(
    Job job, Batch batch, Tile* tile, Py_ssize_t first_row, bint screens, Slot* slot
) noexcept nogil:
    """Load y and the weights, settle which rows are void, and count the others."""
    cdef bint sound = True
    cdef Extremes weights = Extremes(1, 1)
    tile.first_row = first_row
    tile.n_rows = tile.n_live = min(<Py_ssize_t>TILE, batch.n_rows - first_row)
    tile.n_padded = (tile.n_rows + STRIP - 1) // STRIP * STRIP
    tile.panel_start, tile.is_predicted = -1, False
    if not tile.all_live or tile.n_rows < TILE:
        fill(tile.live, 1, tile.n_rows)
        fill(tile.live + tile.n_rows, 0, tile.n_padded - tile.n_rows)
    tile.y, tile.s = NULL, tile.live
    if batch.y.n_segments:
        tile.y = load_column(batch, tile, batch.y, 0, False, tile.y_copy)
    if tile.weighted:
        tile.s = load_column(batch, tile, batch.sample_weight, 0, False, tile.s_copy)
        prefetch_next_tile(tile, tile.s)
        weights = extremes(tile.s, tile.n_padded)
        sound = weights.least >= 0
    if screens:
        sound &= void_missing_rows(job, batch, tile)
    tile.all_live = tile.n_live == tile.n_padded
    if tile.y and tile.n_live < tile.n_rows:
        tile.y = clear_void(tile, tile.y, tile.y_copy)

    slot.n += tile.n_live
    slot.n_skipped += tile.n_rows - tile.n_live
    if tile.weighted:
        if tile.n_live < tile.n_rows:
            tile.s = clear_void(tile, tile.s, tile.s_copy)
            weights = extremes(tile.s, tile.n_padded)
        tile.heaviest = max(tile.heaviest, weights.greatest)
        if weights.least > 0:
            slot.n_positive += tile.n_live
        else:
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


cdef bint sweep_block(
    Job job, Batch batch, Worker* worker, Tile* tile, Py_ssize_t block, Py_ssize_t group,
    int weight_exponent, Slot* slot,
) noexcept nogil:
    cdef Py_ssize_t row = block * job.block_rows
    cdef Py_ssize_t end = min(row + job.block_rows, batch.n_rows)
    memset(slot, 0, job.shape.slot_bytes)
    slot.weight_exponent = weight_exponent
    lay_out_tile(job, batch, worker, tile)
    while row < end:
        open_tile(job, batch, tile, row, worker.expects_gaps, slot)
        run_tile(job, batch, tile, worker, group, slot)
        row += TILE
        worker.effort += TILE * (job.n_features + 1) * (job.shape.group_size + job.shape.n_moments)
        if worker.effort > EFFORT_BETWEEN_CHECKS:
            worker.effort = 0
            if not worker.keep_going(worker):
                return False
    return True


cdef void run_block(
    Job job, Batch batch, Worker* worker, Py_ssize_t block, Py_ssize_t group, Slot* slot
) noexcept nogil:
    """Fill the slot. The block is taken to be ordinary, and is redone from cache if it is not."""
    cdef Tile tile
    cdef int weight_exponent = 0
    while sweep_block(job, batch, worker, &tile, block, group, weight_exponent, slot):
        if job.skip and not worker.expects_gaps and not is_finite(&job.shape, slot):
            worker.expects_gaps = True
        elif not weight_exponent and (0 < tile.heaviest < 1e-12 or 1e12 < tile.heaviest < INFINITY):
            # Weights are relative: a power of two brings them into range and changes no digit.
            weight_exponent = safe_exponent(tile.heaviest)
        else:
            worker.expects_gaps = slot.n_skipped > 0
            return
