"""First passages, drawn into axes: how the repeats survive, and how the time depends on what is varied."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.ticker import LogFormatter, MaxNLocator

from ..ovf import Array
from ..trajectory import Case, field_unit, varied
from .style import GREY, line_style
from .timelines import clock_for, clock_of

AXES = {"current_scale": "Current, as a multiple of $J$", "temperature_K": "Temperature (K)", "seed": "Seed"}


def _key(marker: str) -> Line2D:
    return Line2D(
        [], [], color=GREY, marker=marker, markerfacecolor="white", linestyle="" if marker else "-", linewidth=0.6
    )


def _make_logarithmic(axes: Axes) -> None:
    axes.set_yscale("log", nonpositive="clip")
    axes.yaxis.set_major_formatter("{x:g}")
    axes.yaxis.set_minor_formatter(LogFormatter(minor_thresholds=(0, 0)))


def draw_survival(axes: Axes, cases: Sequence[Case], repeats: int) -> tuple[list[Line2D], dict[str, Line2D]]:
    """Returns a line for each case, and keys to the other marks. An exponential law is straight on a log scale."""
    clock, lines, keys = clock_of(cases), [], {}
    for number, case in enumerate(cases):
        style, survival, passage = line_style(number), case.survival, case.get("passage")
        lines += axes.step(survival.time_s / clock.seconds, survival.fraction, where="post", **style)
        if passage and passage.passed and passage.assumes_exponential:
            times = np.linspace(0, case.time_s, 100)
            axes.plot(times / clock.seconds, np.exp(-times / passage.mean_time_s), color=GREY, lw=0.6, zorder=1)
            keys["the exponential law that the mean assumes"] = _key("")
    fewest = max(min(case.survival.fraction.min() for case in cases), 1 / repeats)
    if fewest < 0.1:
        _make_logarithmic(axes)
    axes.set_ylim((0.7 * fewest, 1.2) if fewest < 0.1 else (0, 1.05))
    axes.set(xlim=(0, None), xlabel=f"Time ({clock.unit})", ylabel="Fraction that has not passed")
    return lines, keys


def _abscissa(cases: Sequence[Case], key: str) -> tuple[str, Array]:
    """A field is told by its one component that changes, or by its strength, or else by its place in the list."""
    values = np.array([case[key] for case in cases], dtype=float)
    if key != "field_T":
        return AXES[key], values
    unit, tesla = field_unit(np.abs(values).max())
    (axis, *others), fields = np.flatnonzero(np.ptp(values, axis=0)), list(dict.fromkeys(map(tuple, values)))
    if not others:
        return f"$B_{'xyz'[axis]}$ ({unit})", values[:, axis] / tesla
    if np.diff(np.sort(np.linalg.norm(fields, axis=1))).min() > 1e-3 * np.abs(values).max():
        return f"$|B|$ ({unit})", np.linalg.norm(values, axis=1) / tesla
    places = {field: place for place, field in enumerate(fields)}
    return "Field, by its place in the list", np.array([places[tuple(value)] for value in values], dtype=float)


def series_of(cases: Sequence[Case]) -> dict[str, list[Case]]:
    """The cases that differ only in the first varied setting, under the name of their other settings."""
    series: dict[str, list[Case]] = {}
    others = varied(cases)[1:]
    for case in cases:
        series.setdefault(case.label(others), []).append(case)
    return series


def draw_times(axes: Axes, series: dict[str, list[Case]], key: str) -> dict[str, Line2D]:
    """The mean time against the setting `key`. A case in which none passed is marked at the time that it waited."""
    cases = [case for members in series.values() for case in members]
    label, values = _abscissa(cases, key)
    x_of = {case.number: value for case, value in zip(cases, values, strict=True)}
    heights = [case.passage.mean_time_s or case.time_s for case in cases]
    clock, lines, keys = clock_for(float(np.median(heights))), {}, {}
    for number, (name, members) in enumerate(series.items()):
        members, style = sorted(members, key=lambda case: x_of[case.number]), line_style(number)
        figures = [(x_of[case.number], case.passage.mean_time_s, case.passage.error_s, case.time_s) for case in members]
        x, mean, error, waited = (np.array(figures, dtype=float) / [1, *[clock.seconds] * 3]).T
        none = np.isnan(mean)
        assumed = ~none & [case.passage.assumes_exponential for case in members]
        (line,) = axes.plot(x, mean, marker="o", **style)
        if key == "seed":
            line.set_linestyle("")
        axes.vlines(x, np.maximum(mean - error, mean / 10), mean + error, color=style["color"], linewidth=0.6)
        for chosen, y, marker, meaning in (
            (assumed, mean, "o", "not all passed; assumes an exponential law"),
            (none, waited, "^", "none passed in this time"),
        ):
            if chosen.any():
                axes.plot(x[chosen], y[chosen], marker, color=style["color"], markerfacecolor="white", markersize=4)
                keys[meaning] = _key(marker)
        if name:
            lines[name] = line
    if max(heights) > 20 * min(heights):
        _make_logarithmic(axes)
    else:
        axes.set_ylim(0, None)
    if key == "seed" or "list" in label:
        axes.xaxis.set_major_locator(MaxNLocator("auto", integer=True))
    axes.set(xlabel=label, ylabel=f"Time to pass ({clock.unit})")
    return lines | keys
