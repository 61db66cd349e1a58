"""Write a whole file or nothing."""

import errno
import os
import stat
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import BinaryIO

from linloss._base.errors import translating_os_errors


@contextmanager
def atomic_write(path: str | os.PathLike[str]) -> Iterator[BinaryIO]:
    """Yield a file that takes the place of `path` only if the block ends without an error."""
    with translating_os_errors(), _draft_of(os.fspath(path)) as file:
        yield file


@contextmanager
def _draft_of(path: str) -> Iterator[BinaryIO]:
    exists = os.path.exists(path)
    if exists and not os.path.isfile(path):
        # A pipe or a device has no content to protect, and must not be replaced by a file.
        with open(path, "wb") as stream:
            yield stream
        return
    if exists and not os.access(path, os.W_OK):
        raise PermissionError(errno.EACCES, os.strerror(errno.EACCES), path)

    target = os.path.realpath(path)  # Write through a symbolic link, as open() does.
    draft = os.path.join(os.path.dirname(target), f".linloss-{os.urandom(8).hex()}.tmp")
    try:
        with open(draft, "xb") as file:
            if exists:
                with suppress(OSError):  # Some file systems have no permissions.
                    os.chmod(draft, stat.S_IMODE(os.stat(target).st_mode))
            yield file
            file.flush()
            os.fsync(file.fileno())
        os.replace(draft, target)
    except BaseException as error:
        with suppress(OSError):
            os.remove(draft)
        if isinstance(error, OSError) and error.filename == draft:
            raise OSError(error.errno, error.strerror, path) from None
        raise
