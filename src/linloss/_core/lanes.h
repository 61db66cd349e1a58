/* Eight doubles side by side, in as many registers as the instruction set needs.
 *
 * Every build runs the same eight-lane program, which is why every build gives the same bits.
 * This header only spells single operations; the formulas are in loop.pxi.
 */
#ifndef LINLOSS_LANES_H
#define LINLOSS_LANES_H

#include <math.h>
#include <stddef.h>

#if defined(__FAST_MATH__) || defined(_M_FP_FAST)
#error "linloss must not be built with fast-math: it changes the results"
#endif

#ifdef _MSC_VER
#pragma fp_contract(off)
#define HOT __forceinline
#else
#define HOT inline __attribute__((always_inline, unused))
#endif

/* `cdef inline` then always inlines, so that constant arguments select the code. */
#undef CYTHON_INLINE
#define CYTHON_INLINE HOT

#define F64(address) ((const double *)(address))
#define F32(address) ((const float *)(address))

/* A `part` is one register. IN_REGISTERS candidates keep DEPTH `lanes` of y_hat each in registers.
 * part_pairs_* read two adjacent values from every second row, ready to be interleaved. */
#if defined(__x86_64__) || defined(_M_X64)

#include <immintrin.h>
#define prefetch(address) _mm_prefetch((const char *)(address), _MM_HINT_T0)
#define two_f32(p) _mm_castsi128_ps(_mm_loadl_epi64((const __m128i *)(p)))
#define four_f32(p, q) _mm_loadh_pi(two_f32(p), (const __m64 *)(q))
#define four_f64(p, q) \
    _mm256_insertf128_pd(_mm256_castpd128_pd256(_mm_loadu_pd(F64(p))), _mm_loadu_pd(F64(q)), 1)
#define gather_f32(p, s) _mm_setr_ps(*F32(p), *F32(p + s), *F32(p + 2 * s), *F32(p + 3 * s))
#define gather_f64(p, s) _mm256_setr_pd(*F64(p), *F64(p + s), *F64(p + 2 * s), *F64(p + 3 * s))
#define join_f32(a, b) _mm256_insertf128_ps(_mm256_castps128_ps256(a), b, 1)
#define join_f64(a, b) _mm512_insertf64x4(_mm512_castpd256_pd512(a), b, 1)
#define fold_128(op, v) _mm_cvtsd_f64(_mm_##op##_sd(v, _mm_unpackhi_pd(v, v)))
#define fold_256(op, v) \
    fold_128(op, _mm_##op##_pd(_mm256_castpd256_pd128(v), _mm256_extractf128_pd(v, 1)))

#if defined(LINLOSS_AVX512)
typedef __m512d part;
#define WIDTH 8
#define IN_REGISTERS 4
#define DEPTH 4
#define X86(name) _mm512_##name##_pd
#define part_load_f32(p) _mm512_cvtps_pd(_mm256_loadu_ps(p))
#define part_where_positive(test, v) \
    _mm512_maskz_mov_pd(_mm512_cmp_pd_mask(test, _mm512_setzero_pd(), _CMP_GT_OQ), v)
#define SIDE 4
#define part_mul_add _mm512_fmadd_pd
#define part_mul_sub _mm512_fmsub_pd
#define part_look_up(table, at) _mm512_i32gather_pd(_mm512_cvttpd_epi32(at), table, 8)
#define part_gather_f64(p, s) join_f64(gather_f64(p, s), gather_f64(p + 4 * s, s))
#define part_gather_f32(p, s) _mm512_cvtps_pd(join_f32(gather_f32(p, s), gather_f32(p + 4 * s, s)))
#define part_pairs_f64(p, s) join_f64(four_f64(p, p + 2 * s), four_f64(p + 4 * s, p + 6 * s))
#define part_pairs_f32(p, s) \
    _mm512_cvtps_pd(join_f32(four_f32(p, p + 2 * s), four_f32(p + 4 * s, p + 6 * s)))
#define parts_fold(op, p) \
    fold_256(op, _mm256_##op##_pd(_mm512_castpd512_pd256(p[0]), _mm512_extractf64x4_pd(p[0], 1)))
#elif defined(LINLOSS_AVX2)
typedef __m256d part;
#define WIDTH 4
#define IN_REGISTERS 4
#define DEPTH 1
#define X86(name) _mm256_##name##_pd
#define part_load_f32(p) _mm256_cvtps_pd(_mm_loadu_ps(p))
#define part_where_positive(test, v) \
    _mm256_and_pd(_mm256_cmp_pd(test, _mm256_setzero_pd(), _CMP_GT_OQ), v)
#define part_mul_add _mm256_fmadd_pd
#define part_mul_sub _mm256_fmsub_pd
#define part_look_up(table, at) _mm256_i32gather_pd(table, _mm256_cvttpd_epi32(at), 8)
#define part_gather_f64 gather_f64
#define part_gather_f32(p, s) _mm256_cvtps_pd(gather_f32(p, s))
#define part_pairs_f64(p, s) four_f64(p, p + 2 * s)
#define part_pairs_f32(p, s) _mm256_cvtps_pd(four_f32(p, p + 2 * s))
#define parts_fold(op, p) fold_256(op, X86(op)(p[0], p[1]))
#else
typedef __m128d part;
#define WIDTH 2
#define IN_REGISTERS 2
#define DEPTH 1
#define X86(name) _mm_##name##_pd
#define part_load_f32(p) _mm_cvtps_pd(two_f32(p))
#define part_where_positive(test, v) _mm_and_pd(_mm_cmpgt_pd(test, _mm_setzero_pd()), v)
#define part_look_up(table, at) \
    _mm_setr_pd(table[_mm_cvttsd_si32(at)], table[_mm_cvttsd_si32(_mm_unpackhi_pd(at, at))])
#define part_gather_f64(p, s) _mm_setr_pd(*F64(p), *F64(p + s))
#define part_gather_f32(p, s) _mm_setr_pd(*F32(p), *F32(p + s))
#define part_pairs_f64(p, s) _mm_loadu_pd(F64(p))
#define part_pairs_f32(p, s) part_load_f32(p)
#define parts_fold(op, p) fold_128(op, X86(op)(X86(op)(p[0], p[2]), X86(op)(p[1], p[3])))
#endif

#define part_load X86(loadu)
#define part_store X86(storeu)
#define part_splat X86(set1)
#define part_add X86(add)
#define part_sub X86(sub)
#define part_mul X86(mul)
#define part_div X86(div)
#define part_sqrt X86(sqrt)
#define part_larger X86(max)
#define part_smaller X86(min)
#define part_abs(v) X86(andnot)(part_splat(-0.0), v)
#define part_firsts X86(unpacklo)
#define part_seconds X86(unpackhi)

#elif defined(__aarch64__) || defined(_M_ARM64)

#include <arm_neon.h>
#ifdef _MSC_VER
#include <intrin.h>
#define prefetch(address) __prefetch((const void *)(address))
#else
#define prefetch(address) __builtin_prefetch((const void *)(address), 0, 3)
#endif
typedef float64x2_t part;
#define WIDTH 2
#define IN_REGISTERS 4
#define DEPTH 1
#define part_load vld1q_f64
#define part_store vst1q_f64
#define part_splat vdupq_n_f64
#define part_add vaddq_f64
#define part_sub vsubq_f64
#define part_mul vmulq_f64
#define part_div vdivq_f64
#define part_sqrt vsqrtq_f64
#define part_larger(a, b) vbslq_f64(vcgtq_f64(a, b), a, b)
#define part_smaller(a, b) vbslq_f64(vcltq_f64(a, b), a, b)
#define part_abs vabsq_f64
#define part_where_positive(test, v) vbslq_f64(vcgtzq_f64(test), v, vdupq_n_f64(0.0))
#define part_firsts vzip1q_f64
#define part_seconds vzip2q_f64
#define two_f64(a, b) vsetq_lane_f64(b, vdupq_n_f64(a), 1)
#define part_mul_add(a, b, c) vfmaq_f64(c, a, b)
#define part_mul_sub(a, b, c) vfmaq_f64(vnegq_f64(c), a, b)
#define part_look_up(table, at) \
    two_f64(table[(int)vgetq_lane_f64(at, 0)], table[(int)vgetq_lane_f64(at, 1)])
#define part_gather_f64(p, s) two_f64(*F64(p), *F64(p + s))
#define part_gather_f32(p, s) two_f64((double)*F32(p), (double)*F32(p + s))
#define part_pairs_f64(p, s) vld1q_f64(F64(p))
#define part_load_f32(p) vcvt_f64_f32(vld1_f32(p))
#define part_pairs_f32(p, s) part_load_f32(F32(p))
#define parts_fold(op, p) \
    v##op##vq_f64(v##op##q_f64(v##op##q_f64(p[0], p[2]), v##op##q_f64(p[1], p[3])))

#else
#error "linloss supports x86-64 and 64-bit Arm processors"
#endif

/* A square of SIDE by SIDE `lanes` fits in the registers, with room to spare. */
#ifndef SIDE
#define SIDE 2
#endif

typedef struct { part p[8 / WIDTH]; } lanes;

/* Unrolled by hand, so that no compiler keeps the parts in memory. */
#define AT(index, statement) { const int i = index; statement; }
#if WIDTH == 8
#define EACH(statement) AT(0, statement)
#elif WIDTH == 4
#define EACH(statement) AT(0, statement) AT(1, statement)
#else
#define EACH(statement) AT(0, statement) AT(1, statement) AT(2, statement) AT(3, statement)
#endif
#define LANEWISE(value) { lanes result; EACH(result.p[i] = value) return result; }

static HOT lanes lanes_load(const double *from) LANEWISE(part_load(from + i * WIDTH))
static HOT lanes lanes_load_f32(const float *from) LANEWISE(part_load_f32(from + i * WIDTH))
static HOT lanes lanes_splat(double value) LANEWISE(part_splat(value))
static HOT lanes lanes_add(lanes a, lanes b) LANEWISE(part_add(a.p[i], b.p[i]))
static HOT lanes lanes_sub(lanes a, lanes b) LANEWISE(part_sub(a.p[i], b.p[i]))
static HOT lanes lanes_mul(lanes a, lanes b) LANEWISE(part_mul(a.p[i], b.p[i]))
static HOT lanes lanes_div(lanes a, lanes b) LANEWISE(part_div(a.p[i], b.p[i]))
static HOT lanes lanes_larger(lanes a, lanes b) LANEWISE(part_larger(a.p[i], b.p[i]))
static HOT lanes lanes_smaller(lanes a, lanes b) LANEWISE(part_smaller(a.p[i], b.p[i]))
static HOT lanes lanes_abs(lanes a) LANEWISE(part_abs(a.p[i]))
static HOT lanes lanes_sqrt(lanes a) LANEWISE(part_sqrt(a.p[i]))
static HOT lanes lanes_where_positive(lanes test, lanes a)
    LANEWISE(part_where_positive(test.p[i], a.p[i]))
static HOT lanes lanes_look_up(const double *table, lanes at) LANEWISE(part_look_up(table, at.p[i]))
#ifdef part_mul_sub
#define HAS_FUSED 1
static HOT lanes lanes_mul_sub(lanes a, lanes b, lanes c)
    LANEWISE(part_mul_sub(a.p[i], b.p[i], c.p[i]))
#else
#define HAS_FUSED 0
#define lanes_mul_sub(a, b, c) (c)
#define part_mul_add(a, b, c) part_add(part_mul(a, b), c)
#endif
static HOT lanes lanes_mul_add(lanes a, lanes b, lanes c)
    LANEWISE(part_mul_add(a.p[i], b.p[i], c.p[i]))
static HOT void lanes_store(double *to, lanes a) { EACH(part_store(to + i * WIDTH, a.p[i])) }
static HOT double lanes_total(lanes a) { return parts_fold(add, a.p); }
static HOT double lanes_largest(lanes a) { return parts_fold(max, a.p); }

/* Transposes: 1, 2 or 4 adjacent columns of eight rows that lie `s` bytes apart. */
static HOT void transpose_1(int is_f32, const char *rows, ptrdiff_t s, lanes *x) {
    EACH(const char *p = rows + i * WIDTH * s;
         if (is_f32) x[0].p[i] = part_gather_f32(p, s); else x[0].p[i] = part_gather_f64(p, s))
}

static HOT part load_pairs(int is_f32, const char *p, ptrdiff_t s) {
    (void)s;
    if (is_f32) return part_pairs_f32(p, s);
    return part_pairs_f64(p, s);
}

static HOT void transpose_2(int is_f32, const char *rows, ptrdiff_t s, lanes *x) {
    EACH(part even = load_pairs(is_f32, rows + i * WIDTH * s, s);
         part odd = load_pairs(is_f32, rows + (i * WIDTH + 1) * s, s);
         x[0].p[i] = part_firsts(even, odd);
         x[1].p[i] = part_seconds(even, odd))
}

#if WIDTH == 8
static HOT part load_quads(int is_f32, const char *p, const char *q) {
    if (is_f32) return _mm512_cvtps_pd(join_f32(_mm_loadu_ps(F32(p)), _mm_loadu_ps(F32(q))));
    return join_f64(_mm256_loadu_pd(F64(p)), _mm256_loadu_pd(F64(q)));
}

static HOT void transpose_4(int is_f32, const char *p, ptrdiff_t s, lanes *x) {
    part a = load_quads(is_f32, p, p + 2 * s), b = load_quads(is_f32, p + s, p + 3 * s);
    part c = load_quads(is_f32, p + 4 * s, p + 6 * s), d = load_quads(is_f32, p + 5 * s, p + 7 * s);
    x[0].p[0] = _mm512_shuffle_f64x2(part_firsts(a, b), part_firsts(c, d), 0x88);
    x[1].p[0] = _mm512_shuffle_f64x2(part_seconds(a, b), part_seconds(c, d), 0x88);
    x[2].p[0] = _mm512_shuffle_f64x2(part_firsts(a, b), part_firsts(c, d), 0xDD);
    x[3].p[0] = _mm512_shuffle_f64x2(part_seconds(a, b), part_seconds(c, d), 0xDD);
}

/* Eight rows of 2 or 3 values with nothing between them are whole registers, to be dealt out. */
#define DEALS_ROWS 1
static HOT void deal_rows(int is_f32, const char *p, int width, lanes *x) {
    part v[3];
    int i;
    for (i = 0; i < width; i++) {
        if (is_f32) v[i] = part_load_f32(F32(p) + 8 * i); else v[i] = part_load(F64(p) + 8 * i);
    }
    for (i = 0; i < width; i++) {
        __m512i at = _mm512_setr_epi64(i, i + width, i + 2 * width, i + 3 * width, i + 4 * width,
                                       i + 5 * width, i + 6 * width, i + 7 * width);
        x[i].p[0] = _mm512_permutex2var_pd(v[0], at, v[1]);
        if (width == 3) x[i].p[0] = _mm512_mask_permutexvar_pd(x[i].p[0], i ? 0xE0 : 0xC0, at, v[2]);
    }
}
#else
#define DEALS_ROWS 0
#define deal_rows(is_f32, p, width, x) ((void)0)

static HOT void transpose_4(int is_f32, const char *p, ptrdiff_t s, lanes *x) {
    transpose_2(is_f32, p, s, x);
    transpose_2(is_f32, p + (is_f32 ? 8 : 16), s, x + 2);
}
#endif

#endif
