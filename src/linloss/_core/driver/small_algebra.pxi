# Steps on stacks of small matrices, for which NumPy's cost per call or per matrix would dominate.

def vector_lengths(const double[:, :, :] vectors not None):
    """Give the Euclidean norms along the last axis, with no overflow or underflow."""
    result = empty((vectors.shape[0], vectors.shape[1]))
    cdef double[:, ::1] norms = result
    cdef Py_ssize_t i, j, k
    cdef double norm
    with nogil:
        for i in range(vectors.shape[0]):
            for j in range(vectors.shape[1]):
                norm = 0
                for k in range(vectors.shape[2]):
                    norm += vectors[i, j, k] * vectors[i, j, k]
                if 1e-280 < norm < 1e280:
                    norm = sqrt(norm)
                else:
                    norm = 0
                    for k in range(vectors.shape[2]):
                        norm = hypot(norm, vectors[i, j, k]) if vectors[i, j, k] else norm
                norms[i, j] = norm
    return result


def back_substitute(const double[:, :, :] R not None, const double[:, :, :] columns not None):
    """Give R⁻¹·columns for each upper triangular R. One set of columns may serve them all."""
    cdef Py_ssize_t g, own, i, j, k, d = R.shape[1], width = columns.shape[2]
    if R.shape[2] != d or columns.shape[1] != d or columns.shape[0] not in (1, R.shape[0]):
        raise ValueError("expected square matrices, and columns as long as they are")
    result = empty((R.shape[0], d, width))
    cdef double[:, :, ::1] solved = result
    cdef double factor
    with nogil:
        for g in range(R.shape[0]):
            own = min(g, columns.shape[0] - 1)
            for i in range(d - 1, -1, -1):
                for k in range(width):
                    solved[g, i, k] = columns[own, i, k]
                for j in range(d - 1, i, -1):
                    factor = R[g, i, j]
                    for k in range(width):
                        solved[g, i, k] -= factor * solved[g, j, k]
                for k in range(width):
                    solved[g, i, k] /= R[g, i, i]
    return result


def centred_sums(const double[:, :] sums not None, const double[:] means, const double[:] means_lo):
    """Give Σ e·(x − x̄) for each feature, from Σ e·x and then Σ e, each as a row of (hi, lo).

    The leading digits may all cancel, so the product is taken exactly.
    """
    cdef Py_ssize_t i, d = sums.shape[0] - 1
    if d < 0 or sums.shape[1] != 2 or min(means.shape[0], means_lo.shape[0]) < d:
        raise ValueError("expected a sum and a mean for each feature")
    result = empty(d)
    cdef double[::1] centred = result
    cdef double product, lost, errors = sums[d, 0] + sums[d, 1]
    cdef double errors_lo = sums[d, 1] - (errors - sums[d, 0])
    for i in range(d):
        product = errors * means[i]
        lost = fma(errors, means[i], -product) + errors * means_lo[i] + errors_lo * means[i]
        centred[i] = (sums[i, 0] - product) + (sums[i, 1] - lost)
    return result
