"""Opens a result folder as the kind of result that it holds."""

import os

from .result import Result
from .trajectory import Dynamics


def load(folder: str | os.PathLike[str]) -> Result:
    """The result in a folder that `run`, `relax`, `modes`, `search` or `dynamics` wrote."""
    result = Result(folder)
    return Dynamics(folder) if result.get("command") == "dynamics" else result
