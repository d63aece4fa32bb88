"""The typical transitions that a sampling saves."""

from __future__ import annotations

from typing import TYPE_CHECKING

from . import ovf
from .ovf import Array
from .record import Record

if TYPE_CHECKING:
    from .result import Result


class Transition(Record):
    """One history that ended in the rare event. Its `case` and `file` are attributes."""

    def __init__(self, result: Result, number: int, entry: Record) -> None:
        super().__init__(entry)
        self._result, self.number = result, number

    @property
    def rows(self) -> Record:
        """Its rows of transitions.csv, one for each of its `states`."""
        table = self._result.table("transitions.csv")
        return Record({name: column[table.transition == self.number] for name, column in table.items()})

    @property
    def states(self) -> list[Array]:
        return ovf.read_segments(self._result._file(self.file), self["states"])
