# How a job is run on a batch. An item is one block of rows for one pack of candidates. Each thread
# takes items as it comes free, and fills a slot for each. A round is as many items as there are
# slots; after each, the caller merges the slots in order, so the threads never change the result.

cdef enum:
    EFFORT_PER_THREAD = 65536  # With this many values to handle, waking a thread pays.
    EFFORT_WITH_GIL = 16384  # Fewer values take less time than handing the GIL over.
    ROUND_BYTES = 1048576

cdef double SECONDS_BETWEEN_SIGNAL_CHECKS = 0.05

cdef struct Run:
    void* job
    void* batch
    void* interruptions  # A list that receives what a signal handler raises.
    const Loops* loops
    Py_ssize_t n_threads
    char* slots
    Py_ssize_t slot_pitch
    Py_ssize_t first_item
    long n_items
    double next_signal_check
    long cancelled
    const Adder* adders  # These add the rows that the job copies out to sums by code.
    Py_ssize_t n_adders
    bint has_own_out  # Whether each thread copies its block to memory of its own.
    char[64] padding
    long next_item

# A thread's part in a run.
cdef struct Seat:
    Worker worker
    Run* run
    Helper* helper  # NULL for the caller.
    double* adding_scratch
    char[64] padding


cdef bint check_signals(list interruptions) noexcept:
    try:
        PyErr_CheckSignals()
    except BaseException as interruption:
        interruptions.append(interruption)
    return len(interruptions) > 0


cdef bint keep_going(Worker* worker) noexcept nogil:
    cdef Run* run = (<Seat*>worker).run
    cdef double now
    if not (<Seat*>worker).helper:
        now = seconds_now()
        if run.next_signal_check == 0:
            run.next_signal_check = now + SECONDS_BETWEEN_SIGNAL_CHECKS
        elif now > run.next_signal_check:
            with gil:
                if check_signals(<list>run.interruptions):
                    atomic_set(&run.cancelled, True)
            run.next_signal_check = 0
    return not atomic_get(&run.cancelled)


cdef void take_copies(Seat* seat) noexcept nogil:
    """Take all the blocks that go to one copy of the sums by code, and then those of another."""
    cdef Run* run = seat.run
    cdef Py_ssize_t i, copy, block, start, stop, size = (<Job>run.job).block_rows
    cdef Py_ssize_t n_packs = (<Job>run.job).shape.n_packs, first = run.first_item // n_packs
    cdef Py_ssize_t before = first + <Py_ssize_t>run.adders.tallying.rows_before // size
    while (copy := take_next(&run.next_item)) < COPIES:
        block = (copy + COPIES - before % COPIES) % COPIES
        while block * n_packs < run.n_items and not atomic_get(&run.cancelled):
            start = (first + block) * size
            seat.worker.claimed_end = stop = min(start + size, (<Batch>run.batch).n_rows)
            if run.has_own_out:
                seat.worker.out.first_row = start
            for i in range(n_packs):
                run.loops.run_block(
                    <Job>run.job, <Batch>run.batch, &seat.worker, first + block, i,
                    <Slot*>(run.slots + (block * n_packs + i) * run.slot_pitch),
                )
            for i in range(run.n_adders):
                add_to_copy(
                    run.loops, run.adders + i, copy, seat.worker.out, start, stop,
                    seat.adding_scratch,
                )
            block += COPIES


cdef void take_items(void* argument) noexcept nogil:
    cdef Seat* seat = <Seat*>argument
    cdef Run* run = seat.run
    cdef Py_ssize_t item, n_packs = (<Job>run.job).shape.n_packs
    cdef long first, n, i
    if run.n_adders:
        take_copies(seat)
        return
    while True:
        first = atomic_get(&run.next_item)
        if first == run.n_items:
            return
        # Long stretches keep memory streaming; short ones at the end even the threads out.
        n = max(1, (run.n_items - first) // <long>(2 * run.n_threads - 1))
        if atomic_swap_if(&run.next_item, first, first + n):
            seat.worker.claimed_end = (run.first_item + first + n) * (<Job>run.job).block_rows
            for i in range(first, first + n):
                if atomic_get(&run.cancelled):
                    return
                item = run.first_item + i
                run.loops.run_block(
                    <Job>run.job, <Batch>run.batch, &seat.worker, item // n_packs,
                    item % n_packs, <Slot*>(run.slots + i * run.slot_pitch),
                )


cdef void run_round(Run* run, Seat* seats) noexcept nogil:
    cdef Py_ssize_t i
    cdef double patience
    run.next_item = 0
    for i in range(1, run.n_threads):
        offer(seats[i].helper, take_items, &seats[i])
    take_items(&seats[0])
    for i in range(1, run.n_threads):
        patience = seconds_now() + AWAKE_SECONDS
        while not is_back(seats[i].helper):
            if seconds_now() < patience:
                relax()
            else:
                keep_going(&seats[0].worker)
                nap()


cdef Py_ssize_t run_rounds(
    Run* run, Seat* seats, Totals totals, Py_ssize_t end_item, Py_ssize_t per_round
) noexcept nogil:
    """Return the first item whose merge is not finite, or −1."""
    cdef Py_ssize_t i
    while run.first_item < end_item:
        run.n_items = <long>min(per_round, end_item - run.first_item)
        run_round(run, seats)
        for i in range(run.n_items):
            if atomic_get(&run.cancelled):
                return -1
            if not run.loops.merge(
                &totals.shape, totals.slot((run.first_item + i) % totals.shape.n_packs),
                <Slot*>(run.slots + i * run.slot_pitch), seats[0].worker.scratch,
            ):
                return run.first_item + i
        run.first_item += run.n_items
    return -1


cdef inline Py_ssize_t threads_for(double effort) except -1:
    if effort < 2 * EFFORT_PER_THREAD:
        return 1
    return int(min(thread_count(), MAX_THREADS, effort / EFFORT_PER_THREAD))


cdef inline Py_ssize_t whole_lines(Py_ssize_t n_bytes) noexcept:
    return (n_bytes + 63) // 64 * 64


cdef object prepare_adding(Run* run, Seat* seats, Job job, tuple addings):
    """Give the run its adders, and each thread room for them. Return the owner of that memory."""
    cdef Py_ssize_t i, pitch = job.block_rows + 8, n_scratch = 0
    cdef Py_ssize_t n_out = run.has_own_out * pitch * <Py_ssize_t>job.n_outputs
    cdef double[::1] room = empty(len(addings) * sizeof(Adder) // 8)
    cdef Adder* adders = <Adder*>&room[0]
    for i in range(len(addings)):
        adders[i] = (<Adding>addings[i]).adder
        n_scratch = max(n_scratch, scratch_for(adders + i))
    cdef double[::1] memory = empty(run.n_threads * (n_scratch + n_out) + 8)
    cdef double* own = &memory[0] + (-<size_t>&memory[0] & 63) // 8
    for i in range(run.n_threads):
        seats[i].adding_scratch = <double*>memset(own, 0, 8 * n_scratch)
        if run.has_own_out:
            seats[i].worker.out = Output(<char*>(own + n_scratch), 8, 8 * pitch, 0)
        own += n_scratch + n_out
    run.adders, run.n_adders = adders, len(addings)
    return room, memory


cdef run_batch(
    Job job, Batch batch, Totals totals, Output output, Py_ssize_t end_row, tuple addings
):
    cdef Kernel kernel = job.kernel
    cdef Py_ssize_t n_rows = end_row - output.first_row
    cdef Py_ssize_t n_items = (n_rows + job.block_rows - 1) // job.block_rows
    cdef Py_ssize_t i, fault, per_round, scratch_bytes, seat_bytes, n_threads = 1
    cdef double effort = <double>n_rows * (job.shape.n_features + 1) * (
        job.shape.n_candidates + job.shape.n_held
    )
    cdef list interruptions = []
    cdef Run run
    cdef Seat* seats
    cdef char* memory
    cdef char* scratch
    if batch.n_features != job.shape.n_features:
        raise ValueError(f"expected {job.shape.n_features} features, got {batch.n_features}")
    if batch.n_rows and not batch.y.n_segments and job.task.needs_y:
        raise ValueError("this task needs y")
    n_items *= job.shape.n_packs
    if n_items > 1:
        n_threads = min(threads_for(effort), n_items)
    run.job, run.batch, run.interruptions = <void*>job, <void*>batch, <void*>interruptions
    run.loops, run.n_threads, run.next_signal_check, run.cancelled = &kernel.loops, 1, 0, False
    run.first_item = output.first_row // job.block_rows * job.shape.n_packs
    run.slot_pitch = whole_lines(job.shape.slot_bytes)
    run.n_adders, run.has_own_out = 0, not output.values
    per_round = max(2 * n_threads, ROUND_BYTES // run.slot_pitch)
    if addings:  # A round then has whole blocks, and as many for each copy.
        per_round += COPIES * job.shape.n_packs - per_round % (COPIES * job.shape.n_packs)
    per_round = min(n_items, per_round)
    scratch_bytes = 8 * kernel.loops.scratch_size(&job.shape)
    seat_bytes = n_threads * sizeof(Seat)
    memory = <char*>allocated(
        malloc(seat_bytes + 64 + n_threads * scratch_bytes + per_round * run.slot_pitch)
    )
    seats = <Seat*>memory
    scratch = memory + seat_bytes + (-<size_t>(memory + seat_bytes) & 63)
    run.slots = scratch + n_threads * scratch_bytes
    seats[0].helper = NULL
    for i in range(n_threads - 1):
        seats[run.n_threads].helper = hire(i)
        run.n_threads += seats[run.n_threads].helper != NULL
    for i in range(run.n_threads):
        seats[i].run = &run
        memset(&seats[i].worker, 0, sizeof(Worker))
        seats[i].worker.scratch = <double*>(scratch + i * scratch_bytes)
        seats[i].worker.out, seats[i].worker.keep_going = output, keep_going

    try:
        _owner = prepare_adding(&run, seats, job, addings) if addings else None
        if effort < EFFORT_WITH_GIL:
            fault = run_rounds(&run, seats, totals, run.first_item + n_items, per_round)
        else:
            with nogil:
                fault = run_rounds(&run, seats, totals, run.first_item + n_items, per_round)
    finally:
        for i in range(1, run.n_threads):
            dismiss(seats[i].helper)
        free(memory)
    if interruptions:
        raise interruptions.pop()
    if fault < 0:
        return None
    fault = fault // job.shape.n_packs * job.block_rows
    return range(fault, min(fault + job.block_rows, batch.n_rows))
