"""Reading ahead on threads."""

from collections import deque
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import Future
from contextvars import copy_context
from itertools import chain, islice
from queue import SimpleQueue
from threading import Thread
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
    # ThreadPoolExecutor would refuse all work once the main thread has ended.
    waiting: SimpleQueue[tuple[Job, Future[Result]] | None] = SimpleQueue()

    def serve() -> None:
        for job, future in iter(waiting.get, None):
            if future.set_running_or_notify_cancel():
                try:
                    future.set_result(work(job))
                except BaseException as error:
                    future.set_exception(error)
            del job, future  # An idle worker must not keep a block alive.

    workers: list[Thread] = []
    pending: deque[Future[Result]] = deque()
    try:
        for _ in range(threads):
            # Each worker gets a copy of the context, which holds the caller's settings.
            worker = Thread(target=copy_context().run, args=[serve], daemon=True)
            worker.start()
            workers.append(worker)
        for job in jobs:
            pending.append(Future())
            waiting.put((job, pending[-1]))
            if len(pending) > threads:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    finally:
        for future in pending:
            future.cancel()
        for _ in workers:
            waiting.put(None)
        for worker in workers:
            worker.join()
