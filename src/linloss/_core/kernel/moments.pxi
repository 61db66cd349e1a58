# Weighted means of some columns, and the triangular factor R of those columns once centred.
#
# RᵀR is their scatter matrix, but is never formed: each tile is centred on its own means and then
# rotated into R. R and the means change by small steps that are added exactly, so their error does
# not grow with the number of rows.

cdef enum:
    COLUMNS_IN_CACHE = 10  # This many take all the earlier rotations while they are in cache.

cdef struct Rotation:
    double sine
    double versine  # 1 − cosine, which keeps its digits when the turn is small.

# These are kept in the room between the last row of a scratch column and the next column.
cdef struct Notes:
    Sum centre
    Rotation rotation

assert sizeof(Notes) <= (PITCH - TILE) * sizeof(double)


cdef inline void subtract_multiple(
    double* column, const double* unit, double factor, Py_ssize_t n
) noexcept nogil:
    cdef Py_ssize_t strip, j, row
    for strip in range(n // STRIP):
        for j in range(STRIP // LANES):
            row = strip * STRIP + j * LANES
            store(column + row, sub(load(column + row), mul(load(unit + row), splat(factor))))


cdef double normalise(double* column, Py_ssize_t n) noexcept nogil:
    """Scale a column to length 1 and return its length, even where its squares leave the range."""
    cdef double square = dot(column, column, n), unit = 1
    cdef Extremes values
    if square < 1e-280 or square > 1e280:
        values = extremes(column, n)
        unit = ldexp(1, safe_exponent(max(values.greatest, -values.least)))
        scale(column, column, 1 / unit, n)
        square = dot(column, column, n)
    if square == 0:
        return 0
    scale(column, column, 1 / sqrt(square), n)
    return sqrt(square) * unit


cdef inline Sum* row_of(Sum* R, Py_ssize_t n_columns, Py_ssize_t j) noexcept nogil:
    """R's upper triangle is packed row by row. Entry k of the result is R[j, k], for k ≥ j."""
    return R + j * n_columns - j * (j + 1) // 2


cdef inline Notes* notes_on(double* columns, Py_ssize_t j) noexcept nogil:
    return <Notes*>(columns + j * PITCH + TILE)


cdef void make_rotation(Sum* diagonal, double* columns, Py_ssize_t j, Py_ssize_t n) noexcept nogil:
    """Find the turn, in the plane of column j and of R's row j, that makes the column vanish."""
    cdef Rotation* rotation = &notes_on(columns, j).rotation
    cdef double length = normalise(columns + j * PITCH, n), entry = rounded(diagonal[0])
    cdef double greater = max(entry, length), ratio, hypotenuse
    if length == 0:
        rotation.sine = rotation.versine = 0
        return
    ratio = min(entry, length) / greater
    hypotenuse = greater * sqrt(1 + ratio * ratio)
    rotation.sine = length / hypotenuse
    rotation.versine = rotation.sine * rotation.sine / (1 + entry / hypotenuse)
    accumulate(diagonal, rotation.sine * length - rotation.versine * entry)


cdef inline void rotate(
    Sum* row, double* columns, Py_ssize_t j, Py_ssize_t first, Py_ssize_t end, Py_ssize_t n
) noexcept nogil:
    """Apply rotation j to a few columns, and to their entries in R's row j."""
    cdef Rotation rotation = notes_on(columns, j).rotation
    cdef const double* unit = columns + j * PITCH
    cdef double along[COLUMNS_IN_CACHE]
    cdef double entry
    cdef Py_ssize_t k
    if rotation.sine == 0:
        return
    for k in range(first, end):
        along[k - first] = inline_dot(unit, columns + k * PITCH, n)
    for k in range(first, end):
        entry = rounded(row[k])
        accumulate(&row[k], rotation.sine * along[k - first] - rotation.versine * entry)
        subtract_multiple(
            columns + k * PITCH, unit,
            rotation.sine * entry + rotation.versine * along[k - first], n,
        )


cdef void rotate_eight(
    Sum* R, double* columns, Py_ssize_t n_columns, Py_ssize_t j, Py_ssize_t first,
    const double* overlaps, Py_ssize_t n,
) noexcept nogil:
    """Apply the eight rotations from j on to the eight columns from `first` on, in two sweeps.

    What each rotation does to the later ones' dot products follows from the `overlaps`, which are
    the dot products of the rotations' own unit vectors.
    """
    cdef double dots[64]
    cdef double factors[64]
    cdef double entries[8]
    cdef double changes[8]
    cdef Py_ssize_t i, k, width = min(8, n_columns - first)
    cdef Rotation rotation
    cdef lanes along, entry, sine, versine
    cdef Sum* row
    dot_eight_by_eight(columns + j * PITCH, columns + first * PITCH, n, dots)
    for i in range(8):
        row, rotation = row_of(R, n_columns, j + i) + first, notes_on(columns, j + i).rotation
        for k in range(8):
            entries[k] = rounded(row[k]) if k < width else 0
        along, entry = load(dots + 8 * i), load(entries)
        for k in range(i):
            along = mul_add(splat(overlaps[8 * i + k]), load(factors + 8 * k), along)
        sine, versine = splat(rotation.sine), splat(rotation.versine)
        store(factors + 8 * i, sub(mul(splat(-rotation.sine), entry), mul(versine, along)))
        store(changes, sub(mul(sine, along), mul(versine, entry)))
        for k in range(width):
            accumulate(&row[k], changes[k])
    add_eight_by_eight(columns + first * PITCH, columns + j * PITCH, factors, n)


cdef void absorb(Sum* R, double* columns, Py_ssize_t n_columns, Py_ssize_t n) noexcept nogil:
    """Rotate n more rows into R. The rows are lost."""
    cdef Py_ssize_t j, end, first = 0
    cdef bint by_eights = n_columns > FEW_MOMENTS
    cdef double* overlaps = columns + (n_columns + 7) // 8 * 8 * PITCH
    cdef Sum* row
    if by_eights:
        fill(columns + n_columns * PITCH, 0, overlaps - columns - n_columns * PITCH)
    while first < n_columns:
        end = min(first + (8 if by_eights else <int>COLUMNS_IN_CACHE), n_columns)
        for j in range(0, first if by_eights else 0, 8):
            rotate_eight(R, columns, n_columns, j, first, overlaps + 8 * j, n)
        for j in range(first if by_eights else 0, end):
            row = row_of(R, n_columns, j)
            if j >= first:
                make_rotation(&row[j], columns, j, n)
            if n == TILE:  # The compiler unrolls a loop whose length it knows.
                rotate(row, columns, j, max(first, j + 1), end, TILE)
            else:
                rotate(row, columns, j, max(first, j + 1), end, n)
        if by_eights and end < n_columns:
            dot_eight_by_eight(
                columns + first * PITCH, columns + first * PITCH, n, overlaps + 8 * first
            )
        first = end


cdef double move_mean(Sum* mean, double weight, Sum other, double other_weight) noexcept nogil:
    """Merge two means, and return how far the other was from this one."""
    cdef double distance = (other.hi - mean.hi) + (other.lo - mean.lo)
    if weight == 0:
        mean[0] = other
        return 0
    if other_weight > weight:
        mean[0] = other
        accumulate(mean, -distance * (weight / (weight + other_weight)))
    else:
        accumulate(mean, distance * (other_weight / (weight + other_weight)))
    return distance


cdef void add_moments(
    const Shape* shape, Tile* tile, double* columns, Slot* slot
) noexcept nogil:
    """Take in the tile's copies of the columns, which are 0 in void rows and are then lost."""
    cdef Py_ssize_t i, j, n = tile.n_padded, pivot_row = 0
    cdef double weight = rounded(slot.weight), heaviest, pivot, deviation, share
    cdef lanes centred
    cdef double* column
    cdef const double* root_s = tile.s
    cdef Sum mean
    cdef Sum* means = means_of(shape, slot)
    if not tile.weight > 0:
        for j in range(shape.n_moments):
            means[j].lo += column_sum(nan_unless_finite, columns + j * PITCH, n)
        return
    heaviest = extremes(tile.s, n).greatest if tile.weighted else 1
    while tile.s[pivot_row] < heaviest:
        pivot_row += 1
    if tile.weighted:
        for i in range(n // LANES):
            store(tile.spare + i * LANES, root(load(tile.s + i * LANES)))
        root_s = tile.spare
    share = sqrt(weight / (weight + tile.weight))
    for j in range(shape.n_moments):
        column = columns + j * PITCH
        # Measured from one of its own values, a constant column is exactly 0.
        pivot = column[pivot_row]
        mean = Sum(pivot, 0)
        deviation = pairwise_sum(
            difference, Operands(column, &pivot, True, tile.s, True, False, NULL), n
        )
        accumulate(&mean, deviation / tile.weight)
        # The tile's mean differs from that of the earlier rows, which adds scatter of its own.
        # Centring the column slightly off its mean adds just that much.
        mean.lo -= share * move_mean(&means[j], weight, mean, tile.weight)
        notes_on(columns, j).centre = mean
    # Centring comes in a second loop, so that the divisions of the first can overlap.
    for j in range(shape.n_moments):
        column = columns + j * PITCH
        mean = notes_on(columns, j).centre
        for i in range(n // LANES):
            centred = sub(sub(load(column + i * LANES), splat(mean.hi)), splat(mean.lo))
            store(column + i * LANES, mul(centred, load(root_s + i * LANES)))
    absorb(triangle_of(shape, slot), columns, shape.n_moments, n)


cdef void merge_moments(
    const Shape* shape, Slot* slot, const Slot* other, double* columns
) noexcept nogil:
    """Take in the other's R, and one more row for the distance between the means."""
    cdef Py_ssize_t m = shape.n_moments, j, k, row = 1, n
    cdef double weight = rounded(slot.weight), other_weight = rounded(other.weight)
    cdef double factor = sqrt(weight * (other_weight / (weight + other_weight)))
    cdef const Sum* entry = triangle_of(shape, other)
    for k in range(m):
        columns[k * PITCH] = factor * move_mean(
            &means_of(shape, slot)[k], weight, means_of(shape, other)[k], other_weight
        )
    for j in range(m):
        for k in range(j):
            columns[k * PITCH + row] = 0
        for k in range(j, m):
            columns[k * PITCH + row] = rounded(entry[0])
            entry += 1
        row += 1
        if row == TILE or j == m - 1:
            n = (row + STRIP - 1) // STRIP * STRIP
            for k in range(m):
                fill(columns + k * PITCH + row, 0, n - row)
            absorb(triangle_of(shape, slot), columns, m, n)
            row = 0
