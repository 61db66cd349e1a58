# The loop: load x, compute ŷ, compute ℓ, add. It follows `reference.py` step by step, except that
# a value of type `lanes` holds one number for each of eight rows. Each operation rounds as the
# reference's does, so ŷ and ℓ have the same bits.


cdef inline void predict_rows(
    const floating[:, :] X, Stretch rows, const double[:, ::view.contiguous] w, double b,
    double* y_hat,
) noexcept nogil:
    """ŷ = z = Σ wᵢxᵢ + b"""
    cdef lanes z
    cdef Py_ssize_t row, first, d = rows.n_features
    for row in range(0, rows.count, 8):
        z = splat(b)
        for first in range(0, d - 3, 4):  # Four features at a time, and then those that are left.
            z = add_terms(z, X, w, rows, row, first, 4)
        z = add_terms(z, X, w, rows, row, d - d % 4, d % 4)
        store(y_hat + row, z)


cdef inline lanes add_terms(
    lanes z, const floating[:, :] X, const double[:, ::view.contiguous] w,
    Stretch rows, Py_ssize_t row, Py_ssize_t first, Py_ssize_t n,
) noexcept nogil:
    """Load n features of eight rows, and add their terms in w's order."""
    cdef lanes x[4]
    cdef Py_ssize_t i
    load_features(&X[rows.first + row, 0], rows, first, n, x)
    for i in range(4):
        if i < n:
            z = add_term(z, w[0, first + i], x[i])
    return z


cdef inline lanes add_term(lanes z, double w, lanes x) noexcept nogil:
    """z += wᵢxᵢ"""
    return add(z, mul(splat(w), x))


cdef inline lanes add_level(lanes z, const double* weights, lanes level) noexcept nogil:
    """z += the weight of the row's level, where a category stands in w."""
    return add(z, look_up(weights, level))


cdef inline lanes row_loss(lanes y_hat, lanes y) noexcept nogil:
    """ℓ = (ŷ − y)²"""
    cdef lanes error = sub(y_hat, y)
    return mul(error, error)


cdef void add_losses(Job job, Batch batch, Tile* tile, Slot* slot) noexcept nogil:
    """Add a tile of 256 rows to each candidate's Σ ℓ. At the end, 𝓛 is Σ ℓ / N."""
    cdef Py_ssize_t k, n_done = add_losses_of_many(job, batch, tile, slot)
    cdef const double* y_hat
    for k in range(n_done, tile.n_candidates):
        # For one θ on a matrix stored row after row, NumPy's default, this runs `predict_rows`.
        # Other data take the same steps, through `add_term`, in an order that suits their memory.
        y_hat = y_hat_of(job, batch, tile, k)
        accumulate(sums_of_candidate(job, slot, k), sum_over_tile(row_loss, y_hat, tile))


add_task(add_losses, Task("mean_loss", sums=["mean_loss"]))
