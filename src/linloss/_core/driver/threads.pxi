# Helper threads, which never hold the GIL.
#
# A caller offers work and starts on it at once. It takes back any offer still open when the work
# runs out, so a helper that is slow to wake costs nothing.

cdef extern from "pythread.h" nogil:
    ctypedef void* PyThread_type_lock
    PyThread_type_lock PyThread_allocate_lock()
    int PyThread_acquire_lock(PyThread_type_lock lock, int wait)
    void PyThread_release_lock(PyThread_type_lock lock)
    unsigned long PyThread_start_new_thread(void (*function)(void*) noexcept nogil, void* argument)

cdef enum:
    MAX_THREADS = 256

cdef enum:  # A helper's states.
    FREE
    HIRED
    OFFERED
    WORKING

# A thread waits this long on its core before it sleeps: enough to catch the next call of a loop.
# Yielding instead would lose the core for milliseconds on a busy machine.
cdef double AWAKE_SECONDS = 200e-6

cdef struct Helper:
    long state
    long asleep
    long callers_core
    bint started
    PyThread_type_lock alarm
    void (*work)(void*) noexcept nogil
    void* argument
    char[64] padding  # No two helpers share a cache line.

cdef Helper[MAX_THREADS] helpers


cdef void serve(void* argument) noexcept nogil:
    cdef Helper* helper = <Helper*>argument
    leave_core(atomic_get(&helper.callers_core))
    cdef double bedtime = seconds_now() + AWAKE_SECONDS
    while True:
        if atomic_get(&helper.state) == OFFERED:
            if atomic_swap_if(&helper.state, OFFERED, WORKING):
                helper.work(helper.argument)
                atomic_set(&helper.state, HIRED)
        elif seconds_now() < bedtime:
            relax()
            continue
        else:
            atomic_set(&helper.asleep, True)
            # Whoever clears `asleep` first decides: a caller that does so rings the alarm.
            if atomic_get(&helper.state) != OFFERED or not atomic_swap_if(&helper.asleep, 1, 0):
                PyThread_acquire_lock(helper.alarm, True)
            leave_core(atomic_get(&helper.callers_core))
        bedtime = seconds_now() + AWAKE_SECONDS


cdef Helper* hire(Py_ssize_t index) noexcept:
    """Reserve a helper. NULL if another caller has it, or if the system gives no more threads."""
    cdef Helper* helper = &helpers[index]
    if not atomic_swap_if(&helper.state, FREE, HIRED):
        return NULL
    if not helper.alarm:
        helper.alarm = PyThread_allocate_lock()
        if helper.alarm:
            PyThread_acquire_lock(helper.alarm, True)
    if helper.alarm and not helper.started:
        helper.callers_core = current_core()
        helper.started = PyThread_start_new_thread(serve, helper) != <unsigned long>-1
    if not helper.started:
        dismiss(helper)
        return NULL
    return helper


cdef void offer(Helper* helper, void (*work)(void*) noexcept nogil, void* argument) noexcept nogil:
    helper.work, helper.argument = work, argument
    atomic_set(&helper.state, OFFERED)
    if atomic_swap_if(&helper.asleep, 1, 0):
        atomic_set(&helper.callers_core, current_core())
        PyThread_release_lock(helper.alarm)


cdef bint is_back(Helper* helper) noexcept nogil:
    """Whether the helper has finished, or had not begun and now never will."""
    return atomic_get(&helper.state) == HIRED or atomic_swap_if(&helper.state, OFFERED, HIRED)


cdef void dismiss(Helper* helper) noexcept nogil:
    atomic_set(&helper.state, FREE)


cdef long take_next(long* counter) noexcept nogil:
    cdef long taken = atomic_get(counter)
    while not atomic_swap_if(counter, taken, taken + 1):
        taken = atomic_get(counter)
    return taken


cdef void run_together(
    void (*work)(void*) noexcept nogil, void* argument, Py_ssize_t n_threads
) noexcept:
    """Run some short work on several threads, each of which takes parts until none is left."""
    cdef Helper* hired[MAX_THREADS]
    cdef Py_ssize_t i, n_hired = 0
    cdef double patience
    for i in range(n_threads - 1):
        hired[n_hired] = hire(i)
        n_hired += hired[n_hired] != NULL
    with nogil:
        for i in range(n_hired):
            offer(hired[i], work, argument)
        work(argument)
        patience = seconds_now() + AWAKE_SECONDS
        for i in range(n_hired):
            while not is_back(hired[i]):
                if seconds_now() < patience:
                    relax()
                else:
                    nap()
            dismiss(hired[i])


def _forget_helpers():
    memset(helpers, 0, sizeof(helpers))


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_forget_helpers)
