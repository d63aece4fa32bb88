"""The table of a dynamics against time, drawn into axes."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D

from ..errors import BadInput
from ..ovf import Array
from ..trajectory import Case, Dynamics, field_unit, varied
from .curves import TERMS
from .style import COLOURS, GREY, Choices, line_style, spread

TORQUES = {"slonczewski": "Slonczewski", "spin_orbit": "spin-orbit", "zhang_li": "Zhang-Li"}
TIME_UNITS = {"s": 1.0, "ms": 1e-3, "\u00b5s": 1e-6, "ns": 1e-9, "ps": 1e-12, "fs": 1e-15}
MOST_CURVES = len(COLOURS)


class Clock(NamedTuple):
    unit: str
    seconds: float

    def text(self, time_s: float) -> str:
        return f"{time_s / self.seconds:.4g} {self.unit}"


class Track(NamedTuple):
    """One pair of axes. Each of the `curves` is a name and a column, which is drawn divided by `scale`."""

    label: str
    curves: dict[str, str]
    unit: str = ""
    scale: float = 1


def clock_for(longest_s: float) -> Clock:
    fitting = (Clock(*pair) for pair in TIME_UNITS.items() if longest_s >= 0.5 * pair[1])
    return next(fitting, Clock("s", 1))


def clock_of(cases: Sequence[Case]) -> Clock:
    return clock_for(max(case.time_s for case in cases))


def asked_cases(result: Dynamics, choices: Choices) -> list[Case]:
    if choices.cases and max(choices.cases) >= len(result.cases):
        raise BadInput(f"--cases: {result.folder} has the cases 0 to {len(result.cases) - 1}")
    return [result.cases[number] for number in dict.fromkeys(choices.cases)] or result.cases


def drawn_cases(result: Dynamics, choices: Choices) -> list[Case]:
    """Those asked for, or as many as there are colours. The last is the one whose snapshots are shown."""
    return spread(asked_cases(result, choices), len(choices.cases) or MOST_CURVES)


def case_names(result: Dynamics, cases: Sequence[Case]) -> list[str]:
    keys = varied(cases) or result.varied
    return [f"case {case.number}: {case.label(keys)}".removesuffix(": ") for case in cases]


def _changing(cases: Sequence[Case], columns: dict[str, str], least: float = 0) -> dict[str, str]:
    def changes(values: Array) -> bool:
        known = values[np.isfinite(values)]
        return bool(len(known) and np.ptp(known) > least)

    return {name: key for name, key in columns.items() if any(changes(case.rows[key]) for case in cases)}


def has_energies(result: Dynamics) -> bool:
    return bool(np.isfinite(result.rows.total_J).any())


def energy_track(result: Dynamics, choices: Choices) -> Track:
    return Track("$E - E_0$", {"$E - E_0$": "total_J"}, choices.symbol, choices.joules_per_unit(result))


def tracks(result: Dynamics, cases: Sequence[Case], choices: Choices) -> list[Track]:
    """m, the energy, and what else changes. Several cases need the colours, so then each column has its own axes."""
    field = _changing(cases, {f"$B_{axis}$": f"B{axis}_T" for axis in "xyz"})
    strongest = max((np.abs(case.rows[key]).max() for case in cases for key in field.values()), default=0)
    neel = {f"$n_{axis}$": f"n{axis}" for axis in "xyz" if f"n{axis}" in result.rows}
    found = [
        Track("N\u00e9el vector", _changing(cases, neel, least=-1)),
        Track("Mean $m$", {f"$m_{axis}$": f"m{axis}" for axis in "xyz"}),
        *([energy_track(result, choices)] if has_energies(result) else []),
        Track("Charge", _changing(cases, {"Charge": "charge"}, least=0.5)),
        Track("Field", field, *field_unit(strongest)),
        Track("Current", _changing(cases, {name: key for key, name in TORQUES.items()}), r"$\times J$"),
    ]
    if len(cases) == 1:
        return [track for track in found if track.curves]
    return [track._replace(label=name, curves={name: key}) for track in found for name, key in track.curves.items()]


def draw_track(axes: Axes, track: Track, cases: Sequence[Case], clock: Clock) -> list[Line2D]:
    """A line for each case, or for each curve of a lone case. Energies are measured from the first row."""
    lines: list[Line2D] = []
    for case in cases:
        for key in track.curves.values():
            known = np.isfinite(case.rows[key])
            values = case.rows[key][known] - (case.rows[key][0] if key.endswith("_J") else 0)
            marker = "." if key == "charge" or len(values) < 2 else ""
            style = line_style(len(lines))
            lines += axes.plot(
                case.rows.time_s[known] / clock.seconds, values / track.scale, marker=marker, lw=0.9, **style
            )
    axes.set_xlim(0, max(case.time_s for case in cases) / clock.seconds or 1)
    low, high = axes.get_ylim()
    if {"mx", "my", "mz", "nx", "ny", "nz"} & set(track.curves.values()) and high - low < 1e-4:  # rounding is no motion
        axes.set_ylim(low - 0.1, high + 0.1)
    axes.set_ylabel(track.label + (f"\n({track.unit})" if track.unit else ""))
    axes.locator_params(axis="y", nbins=4, steps=[1, 2, 5, 10])
    return lines


def draw_terms(axes: Axes, result: Dynamics, case: Case, choices: Choices) -> dict[str, Line2D]:
    """Each term's change since the start. Terms that the sample lacks are left out."""
    present = {name: f"{term}_J" for term, name in TERMS.items() if np.nan_to_num(case.rows[f"{term}_J"]).any()}
    track, clock = energy_track(result, choices)._replace(curves=present | {"total": "total_J"}), clock_of([case])
    axes.axhline(0, color=GREY, linewidth=0.5)
    lines = draw_track(axes, track, [case], clock)
    lines[-1].set(color="black", linestyle="-", linewidth=1.4, zorder=1.5)
    axes.set(xlabel=f"Time ({clock.unit})", ylabel=f"{track.label} ({track.unit})")
    return dict(zip(track.curves, lines, strict=True))
