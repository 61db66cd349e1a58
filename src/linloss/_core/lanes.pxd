cdef extern from "lanes.h" nogil:
    ctypedef struct lanes:
        pass

    enum:
        IN_REGISTERS
        DEPTH
        DEALS_ROWS
        HAS_FUSED
        SIDE

    lanes load "lanes_load"(const double* source)
    lanes load_float32 "lanes_load_f32"(const float* source)
    void store "lanes_store"(double* target, lanes a)
    lanes splat "lanes_splat"(double value)
    lanes add "lanes_add"(lanes a, lanes b)
    lanes sub "lanes_sub"(lanes a, lanes b)
    lanes mul "lanes_mul"(lanes a, lanes b)
    lanes divide "lanes_div"(lanes a, lanes b)
    # a·b − c, rounded once. It is only for builds with HAS_FUSED, and never for ŷ or ℓ.
    lanes fused_mul_sub "lanes_mul_sub"(lanes a, lanes b, lanes c)
    # a·b + c, rounded once if the build has HAS_FUSED and else twice, so never for ŷ or ℓ.
    lanes mul_add "lanes_mul_add"(lanes a, lanes b, lanes c)
    lanes look_up "lanes_look_up"(const double* table, lanes positions)
    lanes absolute "lanes_abs"(lanes a)
    lanes root "lanes_sqrt"(lanes a)
    # a where a > b, else b: a NaN in `a` is passed over.
    lanes larger "lanes_larger"(lanes a, lanes b)
    lanes smaller "lanes_smaller"(lanes a, lanes b)
    double largest_lane "lanes_largest"(lanes a)
    # a where test > 0, else 0.
    lanes where_positive "lanes_where_positive"(lanes test, lanes a)
    # ((0 + 4) + (2 + 6)) + ((1 + 5) + (3 + 7))
    double sum_of_lanes "lanes_total"(lanes a)

    void transpose_1(bint is_float32, const char* rows, Py_ssize_t stride, lanes* x)
    void transpose_2(bint is_float32, const char* rows, Py_ssize_t stride, lanes* x)
    void transpose_4(bint is_float32, const char* rows, Py_ssize_t stride, lanes* x)
    void deal_rows(bint is_float32, const char* rows, int width, lanes* x)

    # Addresses are integers: they may lie outside any array.
    void prefetch(size_t address)
