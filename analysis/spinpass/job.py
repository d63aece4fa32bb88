"""One command, through the C API."""

import ctypes
import os
import tempfile
from collections.abc import Callable, Mapping
from concurrent import futures
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from .config import Writer, array_of, axis
from .errors import BadInput, MachineFailed, NoAnswer
from .folders import load
from .importers import ubermag
from .monitor import Monitor
from .native import MessageCallback, ProgressCallback, commands, library
from .ovf import Array
from .rates import Rate
from .record import Record, parse
from .result import Result

FilePath = str | os.PathLike[str]
Config = FilePath | Mapping[str, Any] | ubermag.System
Function = Callable[[int, bytes | None], int]  # of the library: from a job and its operand to a status

OK, MACHINE_FAILED, BAD_INPUT = range(3)  # of spinpass_status
REFRESH_S = 0.1


class Request(NamedTuple):
    function: Function
    operand: bytes | None
    options: list[tuple[bytes, bytes]]
    arrays: dict[str, Array]


class Outcome(NamedTuple):
    status: int
    error: bytes
    json: bytes | None
    folder: bytes | None


def encode(value: object) -> bytes:
    if isinstance(value, bool | np.bool_):
        value = str(value).lower()
    text = os.path.expanduser(value if isinstance(value, os.PathLike) else str(value))
    if "\0" in text:
        raise BadInput(f"{text!r} holds a NUL")
    return os.fsencode(text)


def call(request: Request, monitor: Monitor) -> Outcome:
    api = library()
    job = api.spinpass_job_new()
    if not job:
        raise MachineFailed("out of memory")
    on_message, on_progress = MessageCallback(monitor.on_message), ProgressCallback(monitor.on_progress)
    try:
        api.spinpass_job_on_message(job, on_message, None)
        api.spinpass_job_on_progress(job, on_progress, None)
        status = OK
        for name, value in request.options:
            status = status or api.spinpass_job_option(job, name, value)
        for key, array in request.arrays.items():
            status = status or api.spinpass_job_array(job, key.encode(), (ctypes.c_int * 4)(*array.shape), array.ctypes)
        status = status or request.function(job, request.operand)
        return Outcome(
            status, api.spinpass_job_error(job), api.spinpass_result_json(job), api.spinpass_result_folder(job)
        )
    finally:
        api.spinpass_job_free(job)


def wait(request: Request, monitor: Monitor) -> Outcome:
    """The library gets a thread of its own, since ctypes drops a KeyboardInterrupt that falls in a callback."""
    with futures.ThreadPoolExecutor(1) as pool:
        future = pool.submit(call, request, monitor)
        try:
            while futures.wait([future], REFRESH_S).not_done:
                monitor.show(last=False)
            monitor.show(last=True)
        except BaseException as cause:
            monitor.stop = True
            outcome = saved(future)
            if outcome.status in (MACHINE_FAILED, BAD_INPUT):
                raise cause from MachineFailed(os.fsdecode(outcome.error))
            if outcome.status != OK:
                monitor.tell(outcome.error)  # which says where the work was saved
            raise
        finally:
            monitor.end_line()
    outcome = future.result()
    if outcome.status == OK and outcome.folder:
        monitor.draw_answer(os.fsdecode(outcome.folder))
    return outcome


def saved(future: futures.Future[Outcome]) -> Outcome:
    """Waits for a stopped command to save what it has. Another Ctrl-C changes nothing."""
    while True:
        try:
            return future.result()
        except KeyboardInterrupt:
            continue


def answer(command: str, outcome: Outcome) -> Result | Rate | None:
    if command == "rate":
        return Rate(parse(outcome.json)) if outcome.json else None
    return load(os.fsdecode(outcome.folder)) if outcome.folder and commands()[command].takes_config else None


def check_types(command: str, argument: object, options: Mapping[str, Any]) -> None:
    """The library gets only text, so it would take a value of the wrong type for the name of a file."""
    takes_config = command not in commands() or commands()[command].takes_config
    if not isinstance(argument, str | os.PathLike | None) and not (takes_config and isinstance(argument, Mapping)):
        wanted = "a file or a dict" if takes_config else "a name"
        raise BadInput(f"{command} takes {wanted} first, not this {type(argument).__name__}")
    if not isinstance(options.get("state", ""), str | os.PathLike | np.ndarray):
        raise BadInput('state takes a file or an array; give any other state as set={"initial": state}')
    if "on_band" in options and not callable(options["on_band"]):
        raise BadInput("on_band takes a function, which gets the band")
    for name, example in ("set", '{"path.images": 24}'), ("vary", '{"field[2]": [0, 0.1, 0.2]}'):
        if not isinstance(options.get(name, {}), Mapping):
            raise BadInput(f"{name} takes a dict, such as {example}")


def submit(
    command: str, flags: list[str], function: Function, argument: Config | None, given: Mapping[str, object]
) -> Outcome:
    """Hands Python's values to a function of the library. Raises an error if that leaves no result."""
    keywords = [*flags, "quiet", *(["on_band"] if command == "run" else [])]
    if unknown := [name for name in given if name not in keywords]:
        raise TypeError(f"{command}() has no keyword {unknown[0]!r}; it takes {', '.join(keywords)}")
    options: dict[str, Any] = {name: value for name, value in given.items() if value is not None}
    if isinstance(argument, ubermag.System):
        argument = ubermag.config_of(argument)
    if "state" in options:
        options["state"] = array_of(options["state"])
    check_types(command, argument, options)
    quiet, overrides, varied = options.pop("quiet", False), options.pop("set", {}), options.pop("vary", {})
    on_band = options.pop("on_band", None)
    with tempfile.TemporaryDirectory(prefix="spinpass-") as scratch:
        writer = Writer(Path(scratch))
        if not isinstance(argument, str | os.PathLike | None):
            argument = writer.config(argument)
        if isinstance(options.get("state"), np.ndarray):
            options["state"] = writer.field(options["state"], "state")
        if hasattr(options.get("table"), "items"):
            options["table"] = writer.table(options["table"])
        pairs = [*options.items(), *(("set", writer.override(*item)) for item in overrides.items())]
        pairs += [("vary", axis(keys, values, is_range="target" in options)) for keys, values in varied.items()]
        encoded = [(name.replace("_", "-").encode(), encode(value)) for name, value in pairs]
        request = Request(function, None if argument is None else encode(argument), encoded, writer.arrays)
        outcome = wait(request, Monitor(quiet, writer.without_scratch, on_band))
    message = writer.without_scratch(os.fsdecode(outcome.error))
    if outcome.status in (MACHINE_FAILED, BAD_INPUT):
        raise (BadInput if outcome.status == BAD_INPUT else MachineFailed)(message)
    return outcome._replace(error=os.fsencode(message))


def execute(command: str, argument: Config | None, /, **given: object) -> Record:
    """A Result if the command writes a result folder, a Rate for `rate`, and otherwise its JSON."""

    def function(job: int, operand: bytes | None) -> int:
        return int(library().spinpass_call(job, command.encode(), operand))

    outcome = submit(command, commands()[command].keywords, function, argument, given)
    result = answer(command, outcome)
    if outcome.status != OK:
        raise NoAnswer(os.fsdecode(outcome.error), result)
    return parse(outcome.json or "{}") if result is None else result
