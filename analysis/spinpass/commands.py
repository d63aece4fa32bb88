"""A function for each of the program's commands. The keywords are its flags, which the library lists, and `quiet`."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, Literal, cast

from .errors import BadInput
from .job import Config, FilePath, execute
from .native import library
from .ovf import Array
from .rates import Rate
from .record import Record
from .result import Result
from .sweeps import Sweep
from .trajectory import Dynamics


def version() -> str:
    """The library's version."""
    return str(library().spinpass_version().decode())


def run(config: Config, output: FilePath | None = None, **flags: object) -> Result:
    """Finds the minimum-energy path from `initial` to `final`, and its barrier: the lowest of its `mechanisms`.

    `config` is a file, or a dict with the same keys. A state may be an array of the shape (nx, ny, nz, 3).
    `set` overrides keys, as in {"path.images": 24, "field[2]": 0.1}.
    `check_mesh` repeats the run with cells of half the size, and gives the result a `mesh_check`.
    `on_band` is a function that gets the `Band` after each of its iterations.
    Raises NoAnswer if the barrier cannot be trusted. After Ctrl-C, `resume=True` goes on.
    """
    return cast(Result, execute("run", config, output=output, **flags))


def sweep(
    config: Config,
    output: FilePath | None = None,
    *,
    vary: Mapping[Any, Any] | None = None,
    table: FilePath | Mapping[str, Any] | None = None,
    target: str | Mapping[str, object] | None = None,
    **flags: object,
) -> Sweep | None:
    """One `run` for each value in `vary`, as in {"field[2]": numpy.linspace(0, 0.05, 20)}; several keys make a grid.

    The values may also be text, as in "0:50 mT:20", and a tuple of keys shares them. `rates` adds the lifetimes, with
    the keywords of `rate`. Raises NoAnswer if a point has no answer; one that has no barrier is an answer.
    `table` is a CSV file, or a dict of columns, whose keys change together from row to row.
    With `target`, as in {"barrier_kT": 25} or {"lifetime_s": "10 years"}, `vary` has the two ends of one range, and
    the result's `solution.value` is where the target is met. Raises NoAnswer if that is not in the range.
    Under an MPI launcher every rank must call this, and all but rank 0 get None.
    """
    if isinstance(target, Mapping):
        if len(target) != 1:
            raise BadInput('target takes one entry, such as {"barrier_kT": 25}')
        target = "".join(f"{name}={value}" for name, value in target.items())
    result = execute("sweep", config, output=output, vary=vary, table=table, target=target, **flags)
    return result if isinstance(result, Sweep) else None


def relax(config: Config, output: FilePath | None = None, **flags: object) -> Result:
    """Relaxes `initial`; the result's `state` is the minimum. Raises NoAnswer if none was reached."""
    return cast(Result, execute("relax", config, output=output, **flags))


def modes(config: Config, output: FilePath | None = None, **flags: object) -> Result:
    """The lowest `count` eigenpairs of the Hessian at the relaxed `initial`, or at `state` as it is.

    The result has `eigenvalues_T`, their `modes` and, at a minimum, `frequencies_Hz`.
    """
    return cast(Result, execute("modes", config, output=output, **flags))


def rate(folder: Config, temperature: float | None = None, **flags: object) -> Rate:
    """How long `initial` lasts. Adds rate.json to the folder of a run or a search, which may be given as its result.

    A config is first run, or searched if it has no `final`, into the folder `output`. `temperature` is in kelvin, by
    default the config's. `constants="cell"` takes a mesh's constants as those of one cell, and `error` is the
    fractional error for which the stochastic and sampling methods aim. `method="sampling"` is the default with a
    current. Raises NoAnswer if there is no lifetime to trust.
    """
    return cast(Rate, execute("rate", folder, temperature=temperature, **flags))


def search(config: Config, output: FilePath | None = None, **flags: object) -> Result:
    """Looks for the saddles around the relaxed `initial`, `count` times. Raises NoAnswer if it finds none.

    The result has `saddles`, lowest first, and their `saddle_states`, `states_beyond` and `configs` for `run`.
    After Ctrl-C, `resume=True` goes on.
    """
    return cast(Result, execute("search", config, output=output, **flags))


def dynamics(config: Config, output: FilePath | None = None, **flags: object) -> Dynamics:
    """Follows `initial` in time, with the fields, currents and heat of the config's `dynamics` and `current`.

    The result has `rows` against time, `snapshots` and `cases`. `checkpoint` is the seconds between checkpoints.
    With an `error_rate` in the config, it has that and `transitions`, and `error` is the fractional error to aim for.
    Raises NoAnswer if no step is short enough. After Ctrl-C, `resume=True` goes on.
    """
    return cast(Dynamics, execute("dynamics", config, output=output, **flags))


def check(config: Config, **flags: object) -> Record:
    """Validates a config, and gives its `sample`, `memory_bytes` and `warnings`."""
    return execute("check", config, **flags)


def energy(config: Config, state: FilePath | Array | None = None, **flags: object) -> Record:
    """`energy_J` by term of `state`, or of `initial`, not relaxed. `field` names a file for the effective field."""
    return execute("energy", config, state=state, **flags)


def bench(config: Config, **flags: object) -> Record:
    """Times band iterations: `ms_per_iteration` and `device_bytes`."""
    return execute("bench", config, **flags)


def export(folder: FilePath, format: Literal["vtk", "ovf"] = "vtk") -> Path:
    """Adds a run's path to its folder, as VTK for ParaView or as one OVF for Spirit. Returns the file to open."""
    return Path(folder, execute("export", folder, format=format).file).expanduser()


def new(example: str, output: FilePath | None = None) -> Path:
    """Writes one of the `examples` as a commented config, by default EXAMPLE.cfg. Returns the file."""
    return Path(execute("new", example, output=output).file)


def examples() -> dict[str, str]:
    """The examples' names, and what each shows."""
    return {example.name: example.summary for example in execute("new", None).examples}
