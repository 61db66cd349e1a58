# A block is a fixed run of tiles with totals of its own, whichever thread takes it.

cdef enum:
    EFFORT_BETWEEN_CHECKS = 262144


cdef bint sweep_block(
    Job job, Batch batch, Worker* worker, Tile* tile, Py_ssize_t block, Py_ssize_t group,
    int weight_exponent, Slot* slot,
) noexcept nogil:
    cdef Py_ssize_t row = block * job.block_rows
    cdef Py_ssize_t end = min(row + job.block_rows, batch.n_rows)
    memset(slot, 0, job.shape.slot_bytes)
    slot.weight_exponent = weight_exponent
    lay_out_tile(job, batch, worker.scratch, tile)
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
