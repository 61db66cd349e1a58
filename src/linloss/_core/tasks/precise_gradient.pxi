# The gradient's sums to about 32 digits, with which `fit` refines an ill-conditioned answer.

cdef void add_wide_terms(
    double* hi, double* lo, const double* x, double w, Py_ssize_t n
) noexcept nogil:
    cdef Py_ssize_t row
    cdef Wide term
    for row in range(0, n, 8):
        term = exact_product(splat(w), load(x + row))
        store_wide(hi + row, lo - hi, add_wide(load_wide(hi + row, lo - hi), term))


cdef void add_wide_dot(
    Sum* target, const double* hi, const double* lo, const double* x, Py_ssize_t n
) noexcept nogil:
    cdef Py_ssize_t i
    cdef double values[LANES]
    cdef Wide running = wide(splat(0), splat(0))
    for i in range(0, n, 8):
        running = add_wide(running, scaled_wide(load_wide(hi + i, lo - hi), load(x + i)))
    store(values, running.hi)
    for i in range(LANES):
        accumulate(target, values[i])
    target.lo += sum_of_lanes(running.lo)


cdef void add_precise_gradient(Job job, Batch batch, Tile* tile, Slot* slot) noexcept nogil:
    """Add Σ s·e·xᵢ for each feature, then Σ s·e, where e = ŷ − y."""
    cdef Py_ssize_t i, width, first = 0, n = tile.n_padded
    cdef Sum* sums = sums_of(slot)
    cdef double* hi = tile.y_hat
    cdef double* lo = tile.second_spare
    cdef Wide error
    scale(hi, tile.live, job.b[0], n)
    fill(lo, 0, n)
    add_wide_terms(hi, lo, tile.y, -1, n)
    while first < job.shape.n_features:
        width = load_panel(job, batch, tile, first)
        for i in range(width):
            add_wide_terms(hi, lo, clear_void(tile, tile.x[i], tile.spare), job.w[0, first + i], n)
        first += width
    for i in range(0, n, 8):
        # After cancellation `lo` may be as large as `hi`: share the digits out again.
        error = add_wide(wide(load(hi + i), splat(0)), wide(load(lo + i), splat(0)))
        store_wide(hi + i, lo - hi, scaled_wide(error, load(tile.s + i)))
    first = 0
    while first < job.shape.n_features:
        width = load_panel(job, batch, tile, first)
        for i in range(width):
            add_wide_dot(&sums[first + i], hi, lo, clear_void(tile, tile.x[i], tile.spare), n)
        first += width
    add_wide_dot(&sums[job.shape.n_features], hi, lo, tile.live, n)


add_task(
    add_precise_gradient, Task("precise_gradient", sums_per_parameter=True, needs_y_hat=False)
)
