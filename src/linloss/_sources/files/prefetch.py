"""Reading ahead on threads."""

from collections import deque
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import chain, islice
from typing import TypeVar

from linloss._config import thread_count

Job = TypeVar("Job")
Result = TypeVar("Result")


def map_ahead(
    work: Callable[[Job], Result], jobs: Iterable[Job], *, most_threads: int
) -> Generator[Result, None, None]:
    """Yield `work(job)` in order, a few jobs ahead. `most_threads` bounds the memory held."""
    threads = min(thread_count(), most_threads)
    jobs = iter(jobs)
    first_jobs = list(islice(jobs, 2))
    jobs = chain(first_jobs, jobs)
    if threads <= 1 or len(first_jobs) <= 1:
        yield from map(work, jobs)
        return
    pool = ThreadPoolExecutor(threads, thread_name_prefix="linloss-read")
    pending: deque[Future[Result]] = deque()
    try:
        for job in jobs:
            pending.append(pool.submit(work, job))
            if len(pending) > threads:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    finally:
        pool.shutdown(cancel_futures=True)
