# The two formulas, for eight rows at once. Each operation rounds as the reference's does.

cdef inline lanes add_term(lanes y_hat, double w, lanes x) noexcept nogil:
    """One step of ŷ = b + Σ wᵢxᵢ."""
    return add(y_hat, mul(splat(w), x))


cdef inline lanes loss_of(lanes y_hat, lanes y) noexcept nogil:
    """ℓ = (ŷ − y)²"""
    cdef lanes error = sub(y_hat, y)
    return mul(error, error)
