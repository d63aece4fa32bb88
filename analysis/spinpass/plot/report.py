"""One HTML file that holds its pictures and its script, with a slider along the path."""

import base64
import html
from collections.abc import Callable, Sequence
from string import Template

from matplotlib.figure import Figure

from ..rates import RATE_FILE
from ..result import Result
from . import curves, facts, figures, gallery
from .files import SCREEN_DPI, SIGNATURE, encode
from .style import Choices, printable

PAGE = Template("""<!DOCTYPE html>
<html lang="en">
<meta charset="utf-8">
<meta name="generator" content="$signature">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>$title</title>
<style>
body { font: 16px/1.5 system-ui, sans-serif; max-width: 60rem; margin: 2rem auto; padding: 0 1rem;
       color: #111; background: white; overflow-wrap: anywhere; }
img, input { width: 100%; margin: 0; }
th { text-align: left; font-weight: 600; padding-right: 2rem; vertical-align: top; white-space: nowrap; }
pre { background: #f4f4f4; padding: 1rem; overflow-x: auto; }
</style>
<h1>$title</h1>
$facts
$body
<h2>Config</h2>
<pre>$config</pre>
</html>
""")

SLIDER = Template("""<h2>Along the path</h2>
<label for="slider">Move the slider, or use the arrow keys: <output id="readout"></output></label>
<input id="slider" type="range" min="0" max="$last" value="$start" autofocus>
<div id="frames">$frames</div>
<script>
const slider = document.getElementById("slider");
const images = document.querySelectorAll("#frames img");
function show() {
    images.forEach((image, number) => { image.hidden = number !== slider.valueAsNumber; });
    document.getElementById("readout").textContent = images[slider.valueAsNumber].alt;
}
slider.addEventListener("input", show);
show();
</script>""")


def _text(value: object) -> str:
    return html.escape(printable(str(value)))


def _picture(png: bytes, description: str) -> str:
    return f'<img alt="{_text(description)}" src="data:image/png;base64,{base64.b64encode(png).decode()}">'


def _table(rows: Sequence[facts.Fact]) -> str:
    return f"<table>{''.join(f'<tr><th>{_text(name)}<td>{_text(value)}' for name, value in rows)}</table>"


def _slider(result: Result, choices: Choices, frames: Sequence[bytes]) -> str:
    energies = result.path.energy_above_initial_J / choices.joules_per_unit(result)
    pictures = [_picture(png, f"image {i}, {energies[i]:.4g} {choices.unit}") for i, png in enumerate(frames)]
    return SLIDER.substitute(last=len(frames) - 1, start=curves.summit(result), frames="".join(pictures))


def render(result: Result, choices: Choices, title: str, frames: Sequence[bytes]) -> bytes:
    def section(heading: str, draw: Callable[[Result, Choices], Figure], rows: Sequence[facts.Fact] = ()) -> str:
        picture = _picture(encode(draw(result, choices), "png", SCREEN_DPI), heading)
        return f"<h2>{heading}</h2>{_table(rows) if rows else ''}{picture}"

    body = [_slider(result, choices, frames)] if frames else []
    if (result.folder / RATE_FILE).exists():
        body.append(section("Lifetime", figures.arrhenius, facts.of_rate(result.rate)))
    if result.command == "search":
        body.append(section("Saddles", gallery.saddles))
    elif result.command == "modes":
        body += [section("Modes", gallery.modes), section("Energy by term", figures.terms)]
    else:
        body += [section("Snapshots", figures.slices), section("Energy by term", figures.terms)]
    if frames:
        body.append(section("Convergence", figures.convergence))
    return PAGE.substitute(
        signature=SIGNATURE,
        title=_text(title),
        facts=_table(facts.of_result(result, choices)),
        body="\n".join(body),
        config=html.escape((result.folder / "config.cfg").read_text(encoding="utf-8", errors="replace")),
    ).encode()
