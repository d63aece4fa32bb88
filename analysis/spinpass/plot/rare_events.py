"""Whole figures of a sampling: the error rate against time, and typical transitions beside a path."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from ..result import Result
from ..trajectory import Case, Dynamics
from . import curves
from .layout import chart, curve_height, legend_below
from .style import Choices, caveats, line_style, verdict
from .timelines import Clock, case_names, clock_for, drawn_cases

LEAST_EFFECTIVE_RUNS = 3  # with fewer, a row's error says nothing


def _draw_curve(axes: Axes, case: Case, start_s: float, clock: Clock, number: int) -> Line2D:
    rows, style = case.rows, line_style(number)
    time = (rows.time_s - start_s) / clock.seconds
    known = np.where(rows.effective_runs >= LEAST_EFFECTIVE_RUNS, rows.probability, np.nan)
    axes.fill_between(time, known - rows.error, known + rows.error, color=style["color"], alpha=0.25, linewidth=0)
    return axes.plot(time, known, **style)[0]


def error_rate(result: Dynamics, choices: Choices) -> Figure:
    """A band of one standard error. While a pulse is on, the time since its start is the length of a shorter one."""
    cases, start_s = drawn_cases(result, choices), result.pulse_start_s
    figure = chart(choices, curve_height(choices) + 1.3, caveats(result))
    axes, clock = figure.add_subplot(yscale="log"), clock_for(result.time_s - (start_s or 0))
    lines = [_draw_curve(axes, case, start_s or 0, clock, number) for number, case in enumerate(cases)]
    axes.set_xlim(0, (result.time_s - (start_s or 0)) / clock.seconds)
    ends = [case.error_rate.probability for case in cases if case.error_rate.probability]
    if ends:
        axes.set_ylim(max(axes.get_ylim()[0], min(ends) / 1e4), min(axes.get_ylim()[1], 2))
    axes.set(xlabel=f"{'Time' if start_s is None else 'Pulse length'} ({clock.unit})", ylabel="Error rate")
    if len(result.cases) > 1:
        legend_below(figure, lines, case_names(result, cases), 2 * choices.columns)
    return figure


def transitions(result: Result, choices: Choices, run: Result | None = None) -> Figure:
    """A rate's lie along the path of its own run. Those of a dynamics can be set beside the path of another `run`."""
    of_dynamics = isinstance(result, Dynamics)
    drawn = result.transitions
    if isinstance(result, Dynamics):
        drawn = [each for each in drawn if each.case == drawn_cases(result, choices)[-1].number]
    tables = [transition.rows for transition in drawn]
    figure = chart(choices, 2 * curve_height(choices) + 1.3, verdict(result if of_dynamics else result.rate))
    lower, upper = figure.add_subplot(2, 1, 2), figure.add_subplot(2, 1, 1)
    axis = max("zxy", key=lambda name: sum(np.ptp(t[f"m{name}"]) + abs(t[f"m{name}"][0]) for t in tables))
    clock = clock_for(max((rows.time_s[-1] for rows in tables), default=1))
    lines, scale = {}, choices.joules_per_unit(result)
    if run:
        (line,) = upper.plot(run.path[f"m{axis}"], run.path.energy_above_initial_J / scale, marker="o", **line_style(0))
        lines["minimum-energy path"] = line
    elif result.images:
        lines["minimum-energy path"] = curves.draw_profile(upper, result, choices)
    length = result.path.distance_rad[-1] if choices.normalize and result.images else 1
    for number, rows in enumerate(tables, 1):
        style: dict[str, Any] = line_style(number) | {"linewidth": 0.8, "marker": ".", "markersize": 3}
        place = rows[f"m{axis}"] if of_dynamics else rows.distance_rad / length
        (lines[f"transition {number}"],) = upper.plot(place, rows.energy_above_initial_J / scale, **style)
        lower.plot(rows.time_s / clock.seconds, rows[f"m{axis}"], **style)
    curves.label_axes(upper, choices)
    if of_dynamics:
        upper.set_xlabel(f"$m_{axis}$")
    lower.set(xlabel=f"Time ({clock.unit})", ylabel=f"$m_{axis}$")
    legend_below(figure, list(lines.values()), list(lines), 2 * choices.columns)
    return figure
