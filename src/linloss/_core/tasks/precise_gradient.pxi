# The gradient's sums to about 32 digits, with which `fit` refines an ill-conditioned answer.

cdef struct Wide:
    lanes hi
    lanes lo


cdef inline lanes upper_half(lanes a) noexcept nogil:
    """The first 26 bits of a (Veltkamp): products of such halves are exact."""
    cdef lanes stretched = mul(a, splat(134217729.0))
    return sub(stretched, sub(stretched, a))


cdef inline void add_product(Wide* running, lanes a, lanes a_lo, lanes b) noexcept nogil:
    """Add (a + a_lo)·b, keeping what the product (Dekker) and the sum (Knuth) round away."""
    cdef lanes product = mul(a, b)
    cdef lanes a1 = upper_half(a), b1 = upper_half(b)
    cdef lanes a2 = sub(a, a1), b2 = sub(b, b1)
    cdef lanes lost = add(
        add(add(sub(mul(a1, b1), product), mul(a1, b2)), mul(a2, b1)), mul(a2, b2)
    )
    cdef lanes hi = add(running.hi, product)
    cdef lanes taken = sub(hi, running.hi)
    lost = add(lost, add(sub(running.hi, sub(hi, taken)), sub(product, taken)))
    running.lo = add(running.lo, add(lost, mul(a_lo, b)))
    running.hi = hi


cdef void add_wide_terms(
    double* hi, double* lo, const double* x, double w, Py_ssize_t n
) noexcept nogil:
    cdef Py_ssize_t i
    cdef Wide running
    for i in range(n // LANES):
        running.hi, running.lo = load(hi + i * LANES), load(lo + i * LANES)
        add_product(&running, splat(w), splat(0), load(x + i * LANES))
        store(hi + i * LANES, running.hi)
        store(lo + i * LANES, running.lo)


cdef void add_wide_dot(
    Sum* target, const double* hi, const double* lo, const double* x, Py_ssize_t n
) noexcept nogil:
    cdef Py_ssize_t i
    cdef double values[LANES]
    cdef Wide running
    running.hi = running.lo = splat(0)
    for i in range(n // LANES):
        add_product(&running, load(hi + i * LANES), load(lo + i * LANES), load(x + i * LANES))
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
    cdef Wide error, weighted
    scale(hi, tile.live, job.b[0], n)
    fill(lo, 0, n)
    add_wide_terms(hi, lo, tile.y, -1, n)
    while first < job.shape.n_features:
        width = load_panel(job, batch, tile, first)
        for i in range(width):
            add_wide_terms(hi, lo, clear_void(tile, tile.x[i], tile.spare), job.w[0, first + i], n)
        first += width
    for i in range(n // LANES):
        # After cancellation `lo` may be as large as `hi`: share the digits out again.
        error.hi, error.lo = load(hi + i * LANES), splat(0)
        add_product(&error, load(lo + i * LANES), splat(0), splat(1))
        weighted.hi = weighted.lo = splat(0)
        add_product(&weighted, error.hi, error.lo, load(tile.s + i * LANES))
        store(hi + i * LANES, weighted.hi)
        store(lo + i * LANES, weighted.lo)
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
