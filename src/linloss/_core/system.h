/* What the driver needs from the processor and the operating system. */
#ifndef LINLOSS_SYSTEM_H
#define LINLOSS_SYSTEM_H

#ifdef _MSC_VER
#pragma fp_contract(off)
#include <intrin.h>
#define atomic_get(cell) _InterlockedOr(cell, 0)
#define atomic_set(cell, value) ((void)_InterlockedExchange(cell, value))
#define atomic_swap_if(cell, old, value) (_InterlockedCompareExchange(cell, value, old) == (old))
#else
#define atomic_get(cell) __atomic_load_n(cell, __ATOMIC_SEQ_CST)
#define atomic_set(cell, value) __atomic_store_n(cell, value, __ATOMIC_SEQ_CST)
#define atomic_swap_if(cell, old, value) __sync_bool_compare_and_swap(cell, old, value)
#endif

#ifdef _WIN32
#define WIN32_LEAN_AND_MEAN
#define NOMINMAX
#include <windows.h>
static double seconds_now(void) {
    LARGE_INTEGER ticks, frequency;
    QueryPerformanceCounter(&ticks);
    QueryPerformanceFrequency(&frequency);
    return (double)ticks.QuadPart / (double)frequency.QuadPart;
}
#define relax() YieldProcessor()
static void nap(void) { Sleep(1); }
#else
#include <time.h>
static double seconds_now(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}
#ifdef __x86_64__
#define relax() __asm__ volatile("pause")
#else
#define relax() __asm__ volatile("yield")
#endif
static void nap(void) {
    struct timespec pause = {0, 200000};
    nanosleep(&pause, NULL);
}
#endif

/* Linux may wake a thread on the core of the one that called it, and leave both there for tens of
 * milliseconds. Forbidding that core for an instant moves it. */
#ifdef __linux__
#include <sched.h>
#define current_core sched_getcpu
static void leave_core(int core) {
    cpu_set_t allowed, others;
    if (core < 0 || core != sched_getcpu() || sched_getaffinity(0, sizeof allowed, &allowed)) return;
    others = allowed;
    CPU_CLR(core, &others);
    if (!sched_setaffinity(0, sizeof others, &others)) sched_setaffinity(0, sizeof allowed, &allowed);
}
#else
#define current_core() 0
#define leave_core(core) ((void)0)
#endif

/* Ask for memory that will soon be read. */
#if defined(_MSC_VER) && defined(_M_ARM64)
#define fetch(address) __prefetch(address)
#elif defined(_MSC_VER)
#define fetch(address) _mm_prefetch((const char *)(address), _MM_HINT_T0)
#else
#define fetch(address) __builtin_prefetch(address)
#endif

/* 0: baseline only; 1: AVX2 too; 2: AVX-512 too. The system must also save the registers. */
#if defined(__x86_64__) || defined(_M_X64)
#ifdef _MSC_VER
#define read_cpuid(leaf, r) __cpuidex((int *)(r), leaf, 0)
#define read_xcr0() ((unsigned)_xgetbv(0))
#else
#include <cpuid.h>
#define read_cpuid(leaf, r) __cpuid_count(leaf, 0, r[0], r[1], r[2], r[3])
static unsigned read_xcr0(void) {
    unsigned low, high;
    __asm__ volatile("xgetbv" : "=a"(low), "=d"(high) : "c"(0));
    return low;
}
#endif
#define HAS(bits, wanted) (((bits) & (wanted)) == (wanted))

static int vector_level(void) {
    /* The AVX2 build uses FMA too, and MSVC's may use BMI. */
    const unsigned fma_osxsave_avx = 1u << 12 | 1u << 27 | 1u << 28;
    const unsigned bmi1_avx2_bmi2 = 1u << 3 | 1u << 5 | 1u << 8;
    const unsigned avx512_f_dq_cd_bw_vl = 1u << 16 | 1u << 17 | 1u << 28 | 1u << 30 | 1u << 31;
    unsigned r[4];
    read_cpuid(0, r);
    if (r[0] < 7) return 0;
    read_cpuid(1, r);
    if (!HAS(r[2], fma_osxsave_avx)) return 0;
    read_cpuid(7, r);
    if (!HAS(read_xcr0(), 0x6u) || !HAS(r[1], bmi1_avx2_bmi2)) return 0;
    return HAS(read_xcr0(), 0xE6u) && HAS(r[1], avx512_f_dq_cd_bw_vl) ? 2 : 1;
}
#else
static int vector_level(void) { return 0; }
#endif

#endif
