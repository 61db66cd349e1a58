# The sizes that only the loops use, and how all sizes depend on one another.

cdef enum:
    SWEEP = 8  # Columns that are read side by side, where each is stored in one piece.
    SPAN_TILES = 8  # Tiles whose ŷ may be computed ahead, from many such columns.
    LINE = 64  # Bytes in a cache line.
    LOOKAHEAD = 6144  # Bytes that are read between a prefetch and its use.
    STREAM_LOOKAHEAD = 1024  # The same for each stream, where about eight are read side by side.
    PREFETCH_FROM = 131072  # A batch with more values than this is unlikely to be in a near cache.

# Cython makes a C loop of `range` only if its step is written as a number.
assert LANES == 8
# `pairwise_sum` adds eight `lanes` to a strip, and four strips to a tile.
assert STRIP == 8 * LANES and TILE == 4 * STRIP
# `add_panel_for_several` takes DEPTH `lanes` at a time, which `add_pairwise` adds up.
assert DEPTH in (1, 2, 4) and SWEEP <= PANEL
