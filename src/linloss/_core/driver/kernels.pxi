# Which builds of the loops this processor can run, and which one is in force.

cdef object kernel_in_force = None
cdef object thread_count = None


@cython.final
cdef class Kernel:
    """One build of the loops."""


def runnable_kernels():
    """Name the builds that this processor runs, fastest first."""
    return ("avx512", "avx2", "baseline")[2 - vector_level():]


def use_settings(get_kernel, get_thread_count):
    """Say where each run finds its kernel and how many threads it may use."""
    global kernel_in_force, thread_count
    kernel_in_force, thread_count = get_kernel, get_thread_count
