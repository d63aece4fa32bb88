"""Whole figures of a dynamics."""

import textwrap
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from ..trajectory import Case, Dynamics, varied
from . import passages, rare_events, timelines
from .cuts import Cut, Sample
from .layout import (
    BELOW_AXES,
    LEFT,
    LINE,
    MARGIN,
    RIGHT,
    Legend,
    add_axes,
    box,
    chart,
    curve_height,
    head,
    legend_below,
    page,
)
from .snapshots import Panel, Reel, Sheet, row_under_curve
from .style import GREY, Choices, caveats, spread, verdict
from .timelines import MOST_CURVES, Clock, Track, case_names, clock_of, drawn_cases

MOST_FRAMES = 101
TRACK, TALL_TRACK, BETWEEN_TRACKS = 0.62, 1.25, 0.17  # inches
STACK_LEFT = LEFT + 0.18  # for labels of two lines


def pictures(result: Dynamics) -> dict[str, str]:
    """Each picture's name, with what the result lacks for it, if anything."""
    if "error_rate" in result:
        untraced = "" if result.transitions else "snapshots, and an error that some trial made"
        of_motion = dict.fromkeys([*FIGURES, "animation"], "a dynamics without error_rate")
        return of_motion | {"error_rate": "", "transitions": untraced, "report": ""}
    unbegun = "" if result.cases else "a dynamics that has begun"
    return {
        "dynamics": "",
        "passage": unbegun or ("" if result.has_passage else "dynamics.passage in the config"),
        "terms": unbegun or ("" if timelines.has_energies(result) else "energies, which a passage of repeats lacks"),
        "slices": unbegun,
        "animation": unbegun or ("" if len(result.snapshots) > 1 else "at least two snapshots"),
        "report": "",
        **dict.fromkeys(("error_rate", "transitions"), "dynamics.error_rate in the config"),
    }


def _notes(result: Dynamics, choices: Choices, drawn: int) -> str:
    count = len(timelines.asked_cases(result, choices))
    return caveats(result, f"{drawn} of {count} cases are shown" * (drawn < count))


class Stack:
    """Tracks above one another, on one time axis. The first of a lone case, which holds all of m, is taller."""

    def __init__(self, tracks: Sequence[Track], cases: Sequence[Case]) -> None:
        self.tracks, self.cases, self.clock = tracks, cases, clock_of(cases)
        self.heights = [TALL_TRACK if len(cases) == 1 else TRACK] + [TRACK] * (len(tracks) - 1)
        self.height_in = sum(self.heights) + BETWEEN_TRACKS * len(tracks) + BELOW_AXES

    def draw(self, figure: Figure, top: float, right: float) -> tuple[list[Axes], list[Line2D]]:
        """Returns the axes, and a line for each case."""
        stack = []
        for track, height in zip(self.tracks, self.heights, strict=True):
            axes = add_axes(figure, STACK_LEFT, top + BETWEEN_TRACKS, right - STACK_LEFT, height)
            lines = timelines.draw_track(axes, track, self.cases, self.clock)
            axes.tick_params(labelbottom=track is self.tracks[-1])
            if list(track.curves) != [track.label]:
                above: dict[str, Any] = {
                    "loc": "lower right",
                    "bbox_to_anchor": (1, 1),
                    "borderaxespad": 0,
                    "borderpad": 0.1,
                }
                axes.legend(lines, track.curves, ncol=3, columnspacing=1, handlelength=2, fontsize=7, **above)
            top += BETWEEN_TRACKS + height
            stack.append(axes)
        stack[-1].set_xlabel(f"Time ({self.clock.unit})")
        figure.align_ylabels(stack)
        return stack, lines


def _cuts(result: Dynamics, case: Case, choices: Choices, thorough: bool = False) -> list[Cut]:
    return Sample(result, choices.zoom, states=case.snapshots or [case.state]).cuts(thorough)


def _whose(result: Dynamics, case: Case) -> str:
    """What the snapshots are of, if there is a choice."""
    words = case_names(result, [case]) * (len(result.cases) > 1) + ["the first repeat"] * (result.repeats > 1)
    return "; ".join(words)


class Strip:
    """Snapshots of a case under their times or, if none was taken, its last state."""

    def __init__(self, result: Dynamics, case: Case, choices: Choices, clock: Clock, thorough: bool = False) -> None:
        cuts = _cuts(result, case, choices, thorough)
        (wanted, self.left), count = row_under_curve(cuts, choices), len(case.snapshots)
        numbers = choices.picked(f"case {case.number} of {result.folder}", "snapshots", count)
        numbers = numbers or spread(range(count), wanted)
        self.times_s, snapshots = case.snapshot_times_s[numbers], case.snapshots
        self.panels = [Panel(snapshots[k], clock.text(time)) for k, time in zip(numbers, self.times_s, strict=True)]
        self.panels = self.panels or [Panel(case.state, "last state")]
        self.sheet = Sheet(cuts, len(self.panels), choices.width_in - self.left - RIGHT)
        self.heading = textwrap.wrap(_whose(result, case), int(16 * (choices.width_in - self.left)))
        self.height_in = self.sheet.height_in + LINE * len(self.heading) + 0.06

    def draw(self, figure: Figure, top: float) -> None:
        if self.heading:
            corner = self.left / figure.get_figwidth(), 1 - (top + 0.04) / figure.get_figheight()
            figure.text(*corner, "\n".join(self.heading), va="top", style="italic")
        self.sheet.draw(figure, self.left, top + LINE * len(self.heading) + 0.02, self.panels)


def dynamics(result: Dynamics, choices: Choices) -> Figure:
    if not result.cases:
        return page(choices, 0.3, f"{verdict(result)} before the motion began")[0]
    cases = drawn_cases(result, choices)
    stack = Stack(timelines.tracks(result, cases, choices), cases)
    legend = Legend(case_names(result, cases) if len(cases) > 1 else [], choices.width_in)
    strip = Strip(result, cases[-1], choices, stack.clock)
    height = stack.height_in + legend.height_in
    figure, top = page(choices, height + strip.height_in, _notes(result, choices, len(cases)))
    all_axes, lines = stack.draw(figure, top, choices.width_in - MARGIN)
    for axes in all_axes:
        for time in strip.times_s:
            axes.axvline(time / stack.clock.seconds, color=GREY, linewidth=0.5, linestyle=":", zorder=1)
    legend.draw(figure, top + stack.height_in, lines)
    strip.draw(figure, top + height)
    return figure


def slices(result: Dynamics, choices: Choices) -> Figure:
    case = drawn_cases(result, choices)[-1]
    strip = Strip(result, case, choices, clock_of([case]), thorough=True)
    figure, top = page(choices, strip.height_in, verdict(result))
    strip.draw(figure, top)
    return figure


def terms(result: Dynamics, choices: Choices) -> Figure:
    case = drawn_cases(result, choices)[-1]
    figure = chart(choices, curve_height(choices) + 1, verdict(result))
    axes = figure.add_subplot(title=case_names(result, [case])[0] if len(result.cases) > 1 else "")
    lines = timelines.draw_terms(axes, result, case, choices)
    legend_below(figure, list(lines.values()), list(lines), 2 if choices.columns == 1 else 6)
    return figure


def passage(result: Dynamics, choices: Choices) -> Figure:
    """The times against what is varied, and beneath them the survival of the repeats; or the one that there is."""
    asked, drawn = timelines.asked_cases(result, choices), drawn_cases(result, choices)
    keys = varied(asked) if result.converged else []
    series = dict(spread(list(passages.series_of(asked).items()), MOST_CURVES))
    shown = [case for members in series.values() for case in members] if keys else drawn
    figure = Figure()
    charts: list[tuple[Axes, dict[str, Line2D]]] = []
    if keys:
        axes = figure.add_subplot(2, 1, 1)
        charts.append((axes, passages.draw_times(axes, series, keys[0])))
    if result.repeats > 1 or not keys:
        axes = figure.add_subplot(2, 1, 2)
        lines, marks = passages.draw_survival(axes, drawn, result.repeats)
        named = dict(zip(case_names(result, drawn), lines, strict=True)) if len(result.cases) > 1 else {}
        charts.append((axes, named | marks))
    legends = [Legend(list(named), choices.width_in) for _, named in charts]
    chart_in = BETWEEN_TRACKS + curve_height(choices) + BELOW_AXES
    height = sum(chart_in + legend.height_in for legend in legends)
    top = head(figure, choices, height, _notes(result, choices, len(shown)))
    for (axes, named), legend in zip(charts, legends, strict=True):
        width = choices.width_in - LEFT - MARGIN
        axes.set_position(box(figure, LEFT, top + BETWEEN_TRACKS, width, curve_height(choices)))
        legend.draw(figure, top + chart_in, list(named.values()))
        top += chart_in + legend.height_in
    return figure


def frame_times_s(result: Dynamics, choices: Choices) -> dict[int, float]:
    """The snapshots that an animation shows, by number."""
    times = drawn_cases(result, choices)[-1].snapshot_times_s
    return {number: times[number] for number in spread(range(len(times)), MOST_FRAMES)}


def frames(result: Dynamics, choices: Choices) -> Iterator[Figure]:
    """The same figure again and again, with each snapshot in turn and its time marked on the curves."""
    case = drawn_cases(result, choices)[-1]
    cuts, stack = _cuts(result, case, choices), Stack(timelines.tracks(result, [case], choices), [case])
    whose = textwrap.wrap(_whose(result, case), 32)
    reel = Reel(cuts, choices, stack.height_in, verdict(result), caption_lines=len(whose) + 1)
    all_axes, _ = stack.draw(reel.figure, reel.top, reel.right)
    cursors = [axes.axvline(0, color="black", linewidth=0.8) for axes in all_axes]
    snapshots = case.snapshots
    for number, time in frame_times_s(result, choices).items():
        for cursor in cursors:
            cursor.set_xdata([time / stack.clock.seconds] * 2)
        yield from reel.show(Panel(snapshots[number], "\n".join([*whose, stack.clock.text(time)])))


FIGURES: dict[str, Callable[[Dynamics, Choices], Figure]] = {
    "dynamics": dynamics,
    "passage": passage,
    "terms": terms,
    "slices": slices,
    "error_rate": rare_events.error_rate,
    "transitions": rare_events.transitions,
}
