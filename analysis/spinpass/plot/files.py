"""Figures as bytes, and bytes as files. Each file is signed, so that no other is ever overwritten."""

import io
import os
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from matplotlib.figure import Figure
from PIL import Image

from ..errors import BadInput

SIGNATURE = "Drawn by spinpass-plot"
METADATA: dict[str, dict[str, Any]] = {
    "png": {"Software": SIGNATURE},
    "pdf": {"Creator": SIGNATURE, "CreationDate": None},
    "svg": {"Creator": SIGNATURE, "Date": None},
}
SCREEN_DPI = 140


def encode(figure: Figure, kind: str, dpi: float) -> bytes:
    buffer = io.BytesIO()
    figure.savefig(buffer, format=kind, dpi=dpi, metadata=METADATA[kind])
    return buffer.getvalue()


def _in_256_colours(png: bytes) -> Image.Image:
    """A pass of k-means moves each colour to the mean of its pixels; without it, a uniform state changes its hue."""
    picture = Image.open(io.BytesIO(png)).convert("RGB")
    return picture.quantize(method=Image.Quantize.MAXCOVERAGE, kmeans=picture.width * picture.height)


def animate(frames: Iterable[bytes], milliseconds: int) -> bytes:
    """A GIF of PNG frames that loops, and rests at both ends."""
    first, *rest = map(_in_256_colours, frames)
    durations = [900, *[milliseconds] * (len(rest) - 1), 900]
    buffer = io.BytesIO()
    first.save(buffer, "GIF", save_all=True, append_images=rest, duration=durations, loop=0, comment=SIGNATURE)
    return buffer.getvalue()


def check_replaceable(file: Path) -> None:
    if file.is_symlink() or (file.exists() and not (file.is_file() and SIGNATURE.encode() in file.read_bytes())):
        raise BadInput(f"{file} was not made by spinpass-plot, so it is kept; move it, or name another folder with -o")


def write(file: Path, content: bytes) -> None:
    """All or nothing: a full disk leaves the earlier picture."""
    file.parent.mkdir(parents=True, exist_ok=True)
    draft = file.with_name(f".{file.name}.{os.getpid()}")
    try:
        draft.write_bytes(content)
        draft.replace(file)
    finally:
        draft.unlink(missing_ok=True)
