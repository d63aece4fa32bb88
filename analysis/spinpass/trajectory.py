"""The folder of a `dynamics`, and its cases."""

from __future__ import annotations

import html
from collections.abc import Sequence
from functools import cached_property

import numpy as np

from . import ovf
from .errors import BadInput, NoAnswer
from .ovf import Array
from .record import Record
from .result import Fields, Result

SETTINGS = ("current_scale", "field_T", "temperature_K", "seed")  # the first changes fastest
PASSAGE_FIGURES = ("passed", "mean_time_s", "error_s")
MOST_CASES_LISTED = 100


def field_unit(strongest_T: float) -> tuple[str, float]:
    """The unit in which to show fields up to this one, and its size in tesla."""
    return ("mT", 1e-3) if strongest_T < 1 else ("T", 1)


def _setting(case: Case, key: str) -> str:
    if key == "field_T":
        unit, tesla = field_unit(np.abs(case.field_T).max())
        return f"B = ({', '.join(f'{part / tesla + 0:g}' for part in case.field_T)}) {unit}"
    return {"current_scale": "{:g} \u00d7 J", "temperature_K": "{:g} K", "seed": "seed {}"}[key].format(case[key])


def varied(cases: Sequence[Case]) -> list[str]:
    """The settings in which these cases differ."""
    return [key for key in SETTINGS if any(case[key] != cases[0][key] for case in cases)]


def _by_case(table: Record, count: int) -> list[Record]:
    order = np.argsort(table.case, kind="stable")
    parts = np.split(order, np.searchsorted(table.case[order], np.arange(1, count)))
    return [Record({name: column[part] for name, column in table.items()}) for part in parts]


class Case(Record):
    """One combination of current, field, temperature and seed. The keys of its JSON are its attributes."""

    def __init__(self, result: Dynamics, number: int) -> None:
        super().__init__(result["cases"][number])
        self._result, self.number = result, number
        self._prefix: str = self.get("file", "").removesuffix("state.ovf")

    @property
    def rows(self) -> Record:
        """Its rows of dynamics.csv."""
        return self._result._rows_by_case[self.number]

    @property
    def replicas(self) -> Record:
        """Its rows of replicas.csv: none unless the dynamics ended."""
        return self._result._replicas_by_case[self.number]

    @property
    def snapshot_times_s(self) -> Array:
        return np.asarray(self.rows.time_s[np.isfinite(self.rows.snapshot)])

    @property
    def snapshots(self) -> Fields:
        """The first repeat at each of `snapshot_times_s`."""
        numbers = range(len(self.snapshot_times_s))
        return Fields(self._result, "snapshots", (f"{self._prefix}snapshots/m_{k:04d}.ovf" for k in numbers))

    @property
    def state(self) -> Array:
        """The last state of the first repeat."""
        return self._result.read(self.file)

    @property
    def survival(self) -> Record:
        """The `fraction` of the repeats that has not passed, from each `time_s` on."""
        repeats, times = self._result.repeats, self.replicas.passage_s
        if not len(times):
            return Record({"time_s": self.rows.time_s, "fraction": self.rows.running / repeats})
        times = np.sort(times[np.isfinite(times)])
        passed = np.append(np.arange(len(times) + 1), len(times))
        return Record({"time_s": np.concatenate([[0], times, [self.time_s]]), "fraction": 1 - passed / repeats})

    def label(self, keys: Sequence[str] | None = None) -> str:
        """Those settings in words; by default, the ones that tell it from the other cases."""
        return ", ".join(_setting(self, key) for key in (self._result.varied if keys is None else keys))

    def outcome(self) -> str:
        """Its last m and its passage, or its error rate, in words."""
        if found := self.get("error_rate"):
            if found.probability is None:
                return "no error rate yet"
            return f"an error rate of {found.probability:.3g} \u00b1 {found.error:.2g} at {self.time_s:.6g} s"
        text = f"m = ({', '.join(f'{round(part, 4) + 0:.4f}' for part in self.m)}) at {self.time_s:.6g} s"
        passage, repeats = self.get("passage"), self._result.repeats
        if not passage:
            return text
        if not passage.passed:
            return f"{text}; no passage"
        if repeats == 1:
            return f"{text}; passage after {passage.mean_time_s:.5g} s"
        law = ", if the law is exponential" if passage.assumes_exponential else ""
        mean = f"{passage.mean_time_s:.5g} \u00b1 {passage.error_s:.2g} s"
        return f"{text}; {passage.passed} of {repeats} passed, with a mean time of {mean}{law}"

    def __fspath__(self) -> str:
        return str(self._result.folder / self._prefix)

    def __repr__(self) -> str:
        return f"<{', '.join(filter(None, [f'case {self.number}', self.label()]))}: {self.outcome()}>"


class Dynamics(Result):
    """The result of `dynamics`. As in its JSON, `snapshots`, `state` and `passage` are those of the first case."""

    @cached_property
    def cases(self) -> list[Case]:
        """Empty if it was interrupted before the motion began."""
        return [Case(self, number) for number, entry in enumerate(self["cases"]) if entry]

    @cached_property
    def varied(self) -> list[str]:
        return varied(self.cases)

    @cached_property
    def rows(self) -> Record:
        """dynamics.csv, with the rows of all cases."""
        return self.table("dynamics.csv")

    @cached_property
    def replicas(self) -> Record:
        """replicas.csv, with the repeats of all cases."""
        return self.table("replicas.csv")

    @cached_property
    def _rows_by_case(self) -> list[Record]:
        return _by_case(self.rows, len(self["cases"]))

    @cached_property
    def _replicas_by_case(self) -> list[Record]:
        return _by_case(self.replicas, len(self["cases"]))

    @cached_property
    def has_passage(self) -> bool:
        """Whether the config asks for one."""
        return bool(self.get("has_passage"))

    @property
    def passages(self) -> Record:
        """An array over the cases for each setting, and for `passed`, `mean_time_s` and `error_s`; NaN for none."""
        if not self.has_passage:
            raise BadInput(f"{self.folder} was run without dynamics.passage")
        if not self.converged:
            raise NoAnswer(f"{self.folder} has no passage times ({self.status}): {self.explanation}", self)
        columns = {key: np.array([case[key] for case in self.cases]) for key in SETTINGS}
        columns |= {key: np.array([case.passage[key] for case in self.cases], dtype=float) for key in PASSAGE_FIGURES}
        columns["assumes_exponential"] = np.array([case.passage.assumes_exponential for case in self.cases])
        return Record(columns)

    @property
    def error_rate(self) -> Record:
        """The first case's `probability` and `error` at the end. Raises NoAnswer unless they can be trusted."""
        found: Record = self.__getattr__("error_rate")
        if not self.converged:
            raise NoAnswer(f"{self.folder} has no error rate to trust ({self.status}): {self.explanation}", self)
        return found

    def _first(self) -> Case:
        if "error_rate" in self:
            raise BadInput(f"{self.folder} has an error rate, whose states are those of its `transitions`")
        if not self.cases:
            raise NoAnswer(f"{self.folder} was interrupted before the motion began", self)
        return self.cases[0]

    @property
    def snapshots(self) -> Fields:
        return self._first().snapshots

    @property
    def snapshot_times_s(self) -> Array:
        return self._first().snapshot_times_s

    @property
    def state(self) -> Array:
        return self._first().state

    @cached_property
    def grid(self) -> ovf.Grid:
        return ovf.read_grid(self._file(self._first().file))

    def summary(self) -> list[tuple[str, str]]:
        """The name and the outcome of each case, up to a hundred."""
        listed, more = self.cases[:MOST_CASES_LISTED], len(self.cases) - MOST_CASES_LISTED
        lines = [(f"Case {case.number}: {case.label()}".removesuffix(": "), case.outcome()) for case in listed]
        return lines + [(f"{more} more cases", "in result.json")] * (more > 0)

    def __repr__(self) -> str:
        headline = self.cases[0].outcome() if len(self.cases) == 1 else f"{len(self.cases)} cases"
        return f"<spinpass.Dynamics {self.folder}: {self.get('status')}, {headline}>"

    def _repr_html_(self) -> str:
        lines = [(str(self.folder), self.status if self.converged else self.explanation), *self.summary()]
        rows = (f"<tr><th>{html.escape(name)}</th><td>{html.escape(text)}</td></tr>" for name, text in lines)
        return f"<table>{''.join(rows)}</table>"
