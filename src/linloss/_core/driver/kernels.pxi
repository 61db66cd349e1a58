# Which builds of the loops this processor can run, and which one is in force.

cdef object chosen_kernel = None
cdef object default_kernel = None
cdef object thread_count = None


@cython.final
cdef class Kernel:
    """One build of the loops."""

    def __init__(self, str name):
        self.name, self.tasks = name, {}


def runnable_kernels():
    """Name the builds that this processor runs, fastest first."""
    return ("avx512", "avx2", "baseline")[2 - vector_level():]


def use_settings(get_chosen_kernel, get_default_kernel, get_thread_count):
    """Say where each run finds its kernel, and how many threads it may use."""
    global chosen_kernel, default_kernel, thread_count
    chosen_kernel, default_kernel = get_chosen_kernel, get_default_kernel
    thread_count = get_thread_count


cdef Kernel kernel_in_force():
    kernel = chosen_kernel()
    return default_kernel() if kernel is None else kernel
