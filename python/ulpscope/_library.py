"""The C++ library and program. src/python has the other side."""

import ctypes
import enum
import functools
import json
import re
import subprocess
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

from ._errors import DeviceError, InputError, Unsupported

PROGRAM = Path(__file__).parent / "bin" / "ulpscope"

Json = dict[str, Any]


class Kind(enum.IntEnum):
    NONE = 0
    ALLOCATE = 1
    CALL = 2
    WARN = 3
    FINISHED = 4


class Message(ctypes.Structure):
    _fields_ = (
        ("kind", ctypes.c_uint8),
        ("function", ctypes.c_uint64),
        ("count", ctypes.c_uint64),
        ("arguments", ctypes.c_void_p * 3),
        ("fraction", ctypes.c_double),
        ("address", ctypes.c_void_p),
        ("text", ctypes.c_char_p),
    )


@functools.cache
def _library() -> ctypes.CDLL:
    library = ctypes.CDLL(str(Path(__file__).parent / "lib" / "libulpscope_python.so"))
    library.ulpscope_start.argtypes = (ctypes.c_char_p,)
    library.ulpscope_start.restype = ctypes.c_void_p
    library.ulpscope_serve.argtypes = (ctypes.c_void_p, ctypes.POINTER(Message))
    library.ulpscope_serve.restype = None
    library.ulpscope_outcome.argtypes = (ctypes.c_void_p,)
    library.ulpscope_outcome.restype = ctypes.c_char_p
    library.ulpscope_release.argtypes = (ctypes.c_void_p,)
    library.ulpscope_release.restype = None
    library.ulpscope_decode.argtypes = (ctypes.c_char_p, ctypes.c_uint64)
    library.ulpscope_decode.restype = ctypes.c_double
    library.ulpscope_set_rounding.argtypes = (ctypes.c_char_p,)
    library.ulpscope_restore_rounding.restype = None
    return library


def in_rounding_mode(function: Callable[..., Any], mode: str) -> Callable[..., Any]:
    """The run has accepted the mode's name before it makes a call."""

    def call(*arguments: Any) -> Any:
        __tracebackhide__ = True
        earlier = _library().ulpscope_set_rounding(mode.encode())
        try:
            return function(*arguments)
        finally:
            _library().ulpscope_restore_rounding(earlier)

    return call


def decode(format_name: str, bits: int) -> float:
    return float(_library().ulpscope_decode(format_name.encode(), bits))


def with_keywords(text: str) -> str:
    """Names the command line's options as Python does."""
    options = (
        r"(?<![\w-])--(max-(?:ulp|abs|rel)|[ar]tol|spec|samples|range|search|finite|ftz|judge|to|rounding|saturate)\b"
    )
    return re.sub(options, lambda found: found[1].replace("-", "_"), text)


def run(settings: Json, serve: Callable[[Message], None]) -> Json:
    """Gives the result file. `serve` answers each request in place; if it raises, the run is stopped."""
    library = _library()
    message = Message()
    handle = library.ulpscope_start(json.dumps(settings).encode())
    try:
        while message.kind != Kind.FINISHED:
            library.ulpscope_serve(handle, message)
            serve(message)
    finally:
        text = library.ulpscope_outcome(handle)
        library.ulpscope_release(handle)
    outcome: Json = json.loads(re.sub(rb'("source": ?)"the command line"', rb'\1"the keywords"', text))
    if "error" in outcome:
        kinds = {"input": InputError, "unsupported": Unsupported, "device": DeviceError}
        raise kinds[outcome["error"]](with_keywords(outcome["text"]))
    return outcome


def report(document: Json, *options: str) -> str:
    """What `ulpscope report` prints for a result file."""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "results.json").write_text(json.dumps(document), encoding="utf-8")
        command = [str(PROGRAM), "report", "results.json", *options]
        done = subprocess.run(command, cwd=folder, capture_output=True, encoding="utf-8", check=False)
    if done.returncode != 0:
        raise DeviceError(done.stderr)
    return done.stdout
