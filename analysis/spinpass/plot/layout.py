"""Empty figures at the width of a journal's one or two columns, with their headings and legends."""

import textwrap
from collections.abc import Sequence

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from .style import VERMILION, Choices, literal, printable

LEFT, RIGHT, LINE, ABOVE_AXES, BELOW_AXES = 0.7, 0.05, 0.17, 0.22, 0.42  # inches
MARGIN = 0.2  # inches, at the right of a curve whose last tick has a label


def box(figure: Figure, left: float, top: float, width: float, height: float) -> tuple[float, float, float, float]:
    """From inches, measured from the top left corner, to Matplotlib's fractions."""
    across, down = figure.get_size_inches()
    return left / across, 1 - (top + height) / down, width / across, height / down


def add_axes(figure: Figure, left: float, top: float, width: float, height: float) -> Axes:
    return figure.add_axes(box(figure, left, top, width, height))


def wrap(text: str, choices: Choices) -> list[str]:
    return [literal(line) for line in textwrap.wrap(printable(text), int(11 * choices.width_in))]


def page(choices: Choices, height_in: float, warning: str = "") -> tuple[Figure, float]:
    """A figure headed by the title and the warning, and how far down its free part starts."""
    figure = Figure()
    return figure, head(figure, choices, height_in, warning)


def head(figure: Figure, choices: Choices, height_in: float, warning: str) -> float:
    """Sizes a figure and writes its heading. Returns how far down its free part starts."""
    lines = [(line, "black") for line in wrap(choices.title, choices)]
    lines += [(line, VERMILION) for line in textwrap.wrap(warning, int(13 * choices.width_in))]
    top = LINE * len(lines)
    figure.set_size_inches(choices.width_in, top + height_in)
    for number, (line, colour) in enumerate(lines):
        y = 1 - (0.04 + number * LINE) / (top + height_in)
        figure.text(0.5, y, line, color=colour, weight="bold", ha="center", va="top")
    return top


def chart(choices: Choices, height_in: float, warning: str = "") -> Figure:
    figure, top = page(choices, height_in, warning)
    figure.set_layout_engine("constrained", rect=(0, 0, 1, height_in / (top + height_in)))
    return figure


def curve_height(choices: Choices) -> float:
    return 1.6 if choices.columns == 1 else 2.1


def legend_below(figure: Figure, lines: Sequence[Line2D], names: Sequence[str], columns: int) -> None:
    legend = figure.axes[0].legend(
        lines,
        ["-"] * len(names),
        loc="upper center",
        bbox_to_anchor=(0.5, 0),
        borderaxespad=3.6,
        ncol=columns,
        columnspacing=1,
    )
    # Given to `legend` itself, a name that starts with an underscore may be dropped.
    for text, name in zip(legend.get_texts(), names, strict=True):
        text.set_text(name)


class Legend:
    """Names under axes that are placed by hand, in as many columns as fit. `legend_below` is for a `chart`."""

    def __init__(self, names: Sequence[str], width_in: float) -> None:
        self.names = names
        self.columns = max(int(width_in / (0.45 + 0.058 * max(map(len, names), default=0))), 1)
        self.height_in = LINE * -(-len(names) // self.columns) + 0.05 * bool(names)

    def draw(self, figure: Figure, top: float, lines: Sequence[Line2D]) -> None:
        if self.names:
            anchor = (0.5, 1 - top / figure.get_figheight())
            figure.legend(
                *(lines, self.names),
                loc="upper center",
                bbox_to_anchor=anchor,
                borderaxespad=0,
                ncol=self.columns,
                columnspacing=1,
                fontsize=7,
            )
