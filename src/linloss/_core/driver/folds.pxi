# Dealing rows to folds. It depends on the seed and the rows' positions alone, on every machine.

cdef inline uint64_t scrambled(uint64_t state) noexcept nogil:
    """This is the output step of the generator SplitMix64."""
    state = (state ^ (state >> 30)) * <uint64_t>0xBF58476D1CE4E5B9
    state = (state ^ (state >> 27)) * <uint64_t>0x94D049BB133111EB
    return state ^ (state >> 31)


def deal_folds(int32_t n_folds, uint64_t seed, int64_t first_row, Py_ssize_t n_rows):
    """Give the folds of consecutive rows. Each run of `n_folds` rows gets them all, shuffled."""
    if n_folds < 1 or first_row < 0 or n_rows < 0:
        raise ValueError("expected some folds, and a range of rows")
    cdef Py_ssize_t i, j, run, skipped = first_row % n_folds
    cdef Py_ssize_t n_runs = (skipped + n_rows + n_folds - 1) // n_folds
    cdef uint64_t state
    result = np.zeros((n_runs, n_folds), np.int32)
    cdef int32_t[:, ::1] folds = result
    with nogil:
        for run in range(n_runs):
            state = scrambled(scrambled(seed) + <uint64_t>(first_row // n_folds + run))
            for i in range(n_folds):  # This is the shuffle of Fisher and Yates, inside out.
                state += <uint64_t>0x9E3779B97F4A7C15
                j = <Py_ssize_t>((scrambled(state) >> 32) * <uint64_t>(i + 1) >> 32)
                folds[run, i] = folds[run, j]
                folds[run, j] = <int32_t>i
    return result.ravel()[skipped:skipped + n_rows]
