# A task says what is totalled. The files in tasks/ declare one each, with its work on a tile.

@cython.final
cdef class Task:
    """One kind of pass over the rows.

    sums: The names of the sums that each candidate has.
    sums_per_parameter: Whether a sum follows these for each weight, and one for b.
    sums_per_pair: Whether there is a sum for each two of 1, the features and y.
    holds_all_columns: Whether a tile must hold all of those at once.
    keeps_peak: Whether each candidate has a largest value, with its row.
    moments_of_x, moments_of_y: Whether these columns' means and triangular factor are kept.
    weight_degree: The power to which the sample weights are raised in the sums.
    writes_rows: Whether it writes a value for each row and candidate.
    copies_roles: Whether y and the weights follow these values, or the features if it has no ŷ.
    """

    def __init__(
        self, name, *, sums=(), sums_per_parameter=False, keeps_peak=False, moments_of_x=False,
        moments_of_y=False, weight_degree=1, writes_rows=False, copies_roles=False, needs_y=True,
        needs_y_hat=True, sums_per_pair=False, holds_all_columns=False,
    ):
        self.name, self.sums, self.sums_per_parameter = name, tuple(sums), sums_per_parameter
        self.moments_of_x, self.moments_of_y = moments_of_x, moments_of_y
        self.keeps_peak, self.weight_degree = keeps_peak, weight_degree
        self.copies_roles, self.sums_per_pair = copies_roles, sums_per_pair
        self.holds_all_columns = holds_all_columns
        self.writes_rows, self.needs_y, self.needs_y_hat = writes_rows, needs_y, needs_y_hat


cdef Shape shape_for(Task task, Py_ssize_t n_candidates, Py_ssize_t n_features) noexcept:
    cdef Shape shape
    shape.n_candidates, shape.n_features = n_candidates, n_features
    # Candidates with many sums go in smaller packs, so that a slot stays small.
    shape.pack_size = min(n_candidates, <int>(PACK // 8 if task.sums_per_parameter else PACK))
    shape.n_packs = (n_candidates + shape.pack_size - 1) // shape.pack_size
    shape.sums_per_candidate = len(task.sums) + task.sums_per_parameter * (n_features + 1)
    shape.sums_per_candidate += task.sums_per_pair * (n_features + 2) * (n_features + 3) // 2
    shape.n_peaks = task.keeps_peak * shape.pack_size
    shape.n_moments = task.moments_of_x * n_features + task.moments_of_y
    shape.n_held = padded(n_features + 2) if task.holds_all_columns else shape.n_moments
    if shape.n_moments > FEW_MOMENTS:  # Each group of eight columns also keeps 64 dot products.
        shape.n_held = padded(shape.n_moments) + 8 * padded(shape.n_moments) // PITCH + 1
    shape.weight_degree = task.weight_degree
    shape.slot_bytes = sizeof(Slot) + sizeof(Sum) * (
        shape.pack_size * shape.sums_per_candidate
        + shape.n_peaks
        + shape.n_moments * (shape.n_moments + 3) // 2
    )
    return shape
