# The second pass of `compare`, which measures how much each gap to the best varies between rows.
# The job's constants are each candidate's 𝓛, and then the position of the best.

cdef void add_gaps(Job job, Batch batch, Tile* tile, Slot* slot) noexcept nogil:
    """Add Σ (s·(δ − δ̄)/𝓛)², where δ is ℓ less the best one's. Dividing by 𝓛 keeps it in range."""
    cdef Py_ssize_t k, row, best = <Py_ssize_t>job.constants[job.shape.n_candidates]
    cdef double* values
    cdef double mean_loss
    cdef lanes gap, inverse, delta
    predict_tile(job, batch, tile, best, 1)
    store_losses(tile, tile.y_hat, tile.spare)
    for k in range(tile.n_candidates):
        values, mean_loss = y_hat_of(job, batch, tile, k), job.constants[tile.first_candidate + k]
        gap = splat(mean_loss - job.constants[best])
        inverse = splat(1 / mean_loss if mean_loss > 0 else 0)
        for row in range(0, tile.n_padded, 8):
            delta = sub(row_loss(load(values + row), load(tile.y + row)), load(tile.spare + row))
            store(values + row, mul(mul(sub(delta, gap), load(tile.s + row)), inverse))
        accumulate(sums_of_candidate(job, slot, k), dot(values, values, tile.n_padded))
    accumulate(sums_of(slot) + 1, dot(tile.s, tile.s, tile.n_padded))


add_task(add_gaps, Task("gap", sums=["scatter", "squared_weight"], weight_degree=2))
