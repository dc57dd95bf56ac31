"""Long C calls run on threads of their own, since Python handles Ctrl-C only between its own steps."""

import sys
import threading
from collections.abc import Callable
from ctypes import byref, c_bool
from queue import SimpleQueue
from typing import TypeVar, final

from ._library import function

_T = TypeVar("_T")


@final
class Background:
    """A `with` block for such calls. Leaving it tells the library to drop what is left of them."""

    def __init__(self) -> None:
        self._is_abandoned = c_bool(False)

    def __enter__(self) -> "Background":
        return self

    def __exit__(self, *_: object) -> None:
        self._is_abandoned.value = True

    def start(self, work: Callable[[], _T]) -> Callable[[], _T]:
        """Returns a function that waits for the result. `work` must own all that its C calls touch."""
        if sys.is_finalizing():  # Before Python 3.12, starting a thread would then wait for ever.
            return work
        results: list[_T] = []
        ended: SimpleQueue[BaseException | None] = SimpleQueue()

        def run() -> None:
            function("gmpgpu_python_watch", None)(byref(self._is_abandoned))
            try:
                results.append(work())
            except BaseException as error:  # noqa: BLE001 - The waiter raises it.
                ended.put(error)
            else:
                ended.put(None)

        def wait() -> _T:
            if error := ended.get():
                raise error
            return results.pop()

        try:
            # Unlike an executor's thread, a daemon does not hold up the exit that follows Ctrl-C.
            threading.Thread(target=run, name="gmpgpu", daemon=True).start()
        except RuntimeError:  # Later ones start none from `atexit` on.
            return work
        return wait
