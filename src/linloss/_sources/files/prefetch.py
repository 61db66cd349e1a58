"""Reading ahead on threads."""

from collections import deque
from collections.abc import Callable, Generator, Iterable
from contextvars import copy_context
from itertools import chain, islice
from typing import TypeVar

from linloss._core.config import thread_count

Item = TypeVar("Item")
Outcome = TypeVar("Outcome")


def map_ahead(
    work: Callable[[Item], Outcome], items: Iterable[Item], *, most_threads: int
) -> Generator[Outcome, None, None]:
    """Yield `work(item)` in order, a few items ahead. `most_threads` bounds the memory held."""
    threads = min(thread_count(), most_threads)
    items = iter(items)
    first_items = list(islice(items, 2))
    items = chain(first_items, items)
    if threads <= 1 or len(first_items) <= 1:
        yield from map(work, items)
        return
    # These are imported late, to keep `import linloss` quick.
    from concurrent.futures import Future
    from queue import SimpleQueue
    from threading import Thread

    # ThreadPoolExecutor would refuse all work once the main thread has ended.
    waiting: SimpleQueue[tuple[Item, Future[Outcome]] | None] = SimpleQueue()

    def serve() -> None:
        for item, future in iter(waiting.get, None):
            if future.set_running_or_notify_cancel():
                try:
                    future.set_result(work(item))
                except BaseException as error:
                    future.set_exception(error)
            del item, future  # An idle worker must not keep a section alive.

    workers: list[Thread] = []
    pending: deque[Future[Outcome]] = deque()
    try:
        for _ in range(threads):
            # Each worker gets a copy of the context, which holds the caller's settings.
            worker = Thread(target=copy_context().run, args=[serve], daemon=True)
            worker.start()
            workers.append(worker)
        for item in items:
            pending.append(Future())
            waiting.put((item, pending[-1]))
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
