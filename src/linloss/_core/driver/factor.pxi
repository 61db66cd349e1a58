# From sums of products to a factor R. The loops are in kernel/factor.pxi.

cdef bint is_interrupted(const Factoring* factoring) noexcept nogil:
    with gil:
        return check_signals(<list>factoring.interruptions)


def factor_within_levels(
    double[:, :, :, ::1] products not None, double[:, :, :, ::1] level_sums not None,
    const double[:, :, ::1] level_weights not None, const double[::1] noise not None,
):
    """Give, for each of G sets of rows, an R whose RᵀR is the scatter of m columns within levels.

    The shapes are (G, m, 2, padded(m)), (G, L, 2, padded(m)), (G, L, 2) and (G,), where 2 stands
    for `hi` and `lo`. Only the lower triangle of the products is read, and it is lost. The level
    sums become means. A column is done once less than the share `noise` of its square is left.
    """
    cdef Kernel kernel = kernel_in_force()
    cdef Factoring factoring
    cdef Py_ssize_t i, n = products.shape[0], m = products.shape[1], n_levels = level_sums.shape[1]
    shapes = list(map(np.shape, [products.base, level_sums.base, level_weights.base, noise.base]))
    if shapes != [(n, m, 2, padded(m)), (n, n_levels, 2, padded(m)), (n, n_levels, 2), (n,)]:
        raise ValueError("expected sums of matching shapes")
    result = np.zeros((n, m, m))
    cdef double[:, :, ::1] R = result
    cdef double[::1] scratch = empty(2 * (m + 2) * padded(m))
    factoring.n_columns, factoring.pitch, factoring.n_levels = m, padded(m), n_levels
    cdef list interruptions = []
    factoring.scratch, factoring.is_interrupted = &scratch[0], is_interrupted
    factoring.interruptions = <void*>interruptions
    with nogil:
        for i in range(n):
            factoring.products, factoring.R = &products[i, 0, 0, 0], &R[i, 0, 0]
            factoring.level_sums = &level_sums[i, 0, 0, 0]
            factoring.level_weights, factoring.noise = &level_weights[i, 0, 0], noise[i]
            kernel.loops.factor_products(&factoring)
    if interruptions:
        raise interruptions.pop()
    return result
