"""Answers a run's requests for arrays and for calls."""

import contextlib
import sys
import time
import warnings
from collections.abc import Sequence

from . import _library
from ._frameworks import Array, Framework, Function
from ._library import Json, Kind, Message


class ProgressBar:
    """One line on standard error, from the second second on."""

    def __init__(self, label: str) -> None:
        self._label = label
        self._start = time.monotonic()
        self._next = self._start + 1
        self._width = 0

    def show(self, fraction: float) -> None:
        now = time.monotonic()
        if now < self._next:
            return
        self._next = now + 0.2
        left = f", {(now - self._start) * (1 - fraction) / fraction:.0f} s left" if fraction > 0.01 else ""
        line = f"{self._label} [{'#' * int(30 * fraction):.<30}] {fraction:.0%}{left}"
        self._width = max(self._width, len(line))
        print(f"\r{line:<{self._width}}", end="", file=sys.stderr, flush=True)

    def clear(self) -> None:
        if self._width > 0:
            print(f"\r{'':<{self._width}}\r", end="", file=sys.stderr, flush=True)


def is_watched() -> bool:
    return "ipykernel" in sys.modules or (sys.stderr is not None and sys.stderr.isatty())


class Server:
    def __init__(self, framework: Framework, functions: Sequence[Function], *, goes_on: bool) -> None:
        """With `goes_on`, a function that raises makes its row unsupported, and does not stop the run."""
        self._framework = framework
        self._functions = functions
        self._goes_on = goes_on
        self._bar: ProgressBar | None = None
        #: By the number of their function: each array's address, and the array.
        self._arrays: dict[int, list[tuple[int, Array]]] = {}
        #: The run reads the latest call's results until it asks for the next call.
        self._results: Array = None

    def run(self, settings: Json, label: str, progress: bool | None) -> Json:
        __tracebackhide__ = True
        with contextlib.ExitStack() as stack:
            if is_watched() if progress is None else progress:
                self._bar = ProgressBar(label)
                stack.callback(self._bar.clear)
            stack.callback(self._release)
            stack.enter_context(self._framework.scope())
            return _library.run(settings, self._serve)

    def _serve(self, message: Message) -> None:
        __tracebackhide__ = True
        if self._bar is not None:
            self._bar.show(message.fraction)
        if message.kind == Kind.WARN:
            warnings.warn(_library.with_keywords(message.text.decode()), stacklevel=6)
        elif message.kind == Kind.ALLOCATE:
            message.address = self._allocate(message.function, message.count)
        elif message.kind == Kind.CALL:
            try:
                message.address = self._call(message)
            except Exception as error:
                if not self._goes_on:
                    raise
                message.text = f"{type(error).__name__}: {error}".encode(errors="replace")

    def _allocate(self, function: int, count: int) -> int:
        if self._goes_on and function not in self._arrays:
            # A survey takes its functions in turn, so the last one's arrays are free.
            self._release()
        array, address = self._framework.finished(self._framework.empty(count))
        self._arrays.setdefault(function, []).append((address, array))
        return address

    def _release(self) -> None:
        self._arrays.clear()
        self._results = None

    def _call(self, message: Message) -> int:
        __tracebackhide__ = True
        framework = self._framework
        arguments = []
        for address in filter(None, message.arguments):
            before = (each for each in self._arrays[message.function] if each[0] <= address)
            start, array = max(before, key=lambda each: each[0])
            arguments.append(framework.part(array, (address - start) // framework.format.size, message.count))
        self._results = None
        results = self._functions[message.function](*arguments)
        framework.validate(results, message.count)
        self._results, found = framework.finished(results)
        return found
