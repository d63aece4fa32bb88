"""Finds the compiled library and program, in a wheel or in a checkout's build folder."""

import ctypes
import os
import signal
import sys
from ctypes import CFUNCTYPE, c_char_p, c_double, c_int, c_void_p
from functools import cache
from itertools import count, repeat, takewhile
from pathlib import Path
from typing import NamedTuple

from .errors import MachineFailed

MessageCallback = CFUNCTYPE(None, c_int, c_char_p, c_void_p)
ProgressCallback = CFUNCTYPE(c_int, c_void_p, c_void_p)

NAME, VALUE = range(2)  # of spinpass_text

# The result's type, then the arguments', as in spinpass.h.
SIGNATURES = {
    "version": (c_char_p,),
    "job_new": (c_void_p,),
    "job_free": (None, c_void_p),
    "job_option": (c_int, c_void_p, c_char_p, c_char_p),
    "job_array": (c_int, c_void_p, c_char_p, c_void_p, c_void_p),
    "job_error": (c_char_p, c_void_p),
    "job_on_message": (None, c_void_p, MessageCallback, c_void_p),
    "job_on_progress": (None, c_void_p, ProgressCallback, c_void_p),
    "call": (c_int, c_void_p, c_char_p, c_char_p),
    "command_text": (c_char_p, c_int, c_int),
    "flag_text": (c_char_p, c_char_p, c_int, c_int),
    "progress_stage": (c_char_p, c_void_p),
    "progress_number": (c_double, c_void_p, c_char_p),
    "progress_band": (c_int, c_void_p, c_void_p),
    "progress_image": (c_int, c_void_p, c_int, c_void_p, c_void_p, c_void_p),
    "result_json": (c_char_p, c_void_p),
    "result_folder": (c_char_p, c_void_p),
    "problem_open": (c_int, c_void_p, c_char_p, c_void_p),
    "problem_free": (None, c_void_p),
    "problem_error": (c_char_p, c_void_p),
    "problem_shape": (None, c_void_p, c_void_p),
    "problem_sites": (None, c_void_p, c_void_p, c_void_p, c_void_p),
    "problem_state": (c_int, c_void_p, c_char_p, c_void_p),
    "problem_evaluate": (c_int, c_void_p, c_int, c_void_p, c_void_p, c_void_p, c_void_p),
    "problem_hessian": (c_int, c_void_p, c_int, c_void_p, c_int, c_void_p, c_void_p),
    "term_name": (c_char_p, c_int),
}


def find(kind: str, name: str) -> Path:
    """A file of the build. `kind` is its folder once installed: bin or lib."""
    # After `pip install -e`, the package has two folders.
    installed = [Path(part, "installed", kind) for part in sys.modules["spinpass"].__path__]
    build = os.environ.get("SPINPASS_BUILD")
    for folder in [Path(build)] if build else [*installed, Path(__file__).resolve().parents[2] / "build"]:
        if (folder / name).is_file():
            return (folder / name).absolute()
    raise MachineFailed(f"{folder} holds no {name}; build it with scripts/run, or install the package with pip")


@cache
def library() -> ctypes.CDLL:
    try:
        loaded = ctypes.CDLL(str(find("lib", "libspinpass.so.0")))
    except OSError as error:
        raise MachineFailed(f"the spinpass library cannot be loaded: {error}") from None
    for name, (result, *arguments) in SIGNATURES.items():
        function = getattr(loaded, f"spinpass_{name}")
        function.restype, function.argtypes = result, arguments
    return loaded


class Command(NamedTuple):
    takes_config: bool
    keywords: list[str]


@cache
def commands() -> dict[str, Command]:
    """The library's commands, with their flags as keywords."""
    api, found = library(), {}
    for number, name in enumerate(takewhile(bool, (api.spinpass_command_text(k, NAME) for k in count()))):
        flags = takewhile(bool, map(api.spinpass_flag_text, repeat(name), count(), repeat(NAME)))
        takes_config = (api.spinpass_command_text(number, VALUE) or b"").startswith(b"CONFIG")
        found[name.decode()] = Command(takes_config, [flag.decode().replace("-", "_") for flag in flags])
    return found


def main() -> None:
    """The `spinpass` that pip installs: this process becomes the program."""
    for ignored_by_python in signal.SIGPIPE, signal.SIGXFSZ:
        signal.signal(ignored_by_python, signal.SIG_DFL)
    os.execv(find("bin", "spinpass"), sys.argv)
