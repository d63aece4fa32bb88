"""Progress and messages. The library's thread leaves them here, and the caller's thread shows them."""

import math
import os
import sys
import time
import traceback
import warnings
from collections import deque
from collections.abc import Callable
from itertools import takewhile
from typing import Any

from .band import Band
from .errors import SpinpassWarning
from .native import library
from .notebook import Picture
from .result import Result

WARNING = 1  # SPINPASS_WARNING


def _users_frame() -> int:
    """The first frame outside the package, as the caller's `stacklevel`."""
    modules = (frame.f_globals.get("__package__") for frame, _ in traceback.walk_stack(sys._getframe(1)))
    return 1 + len(list(takewhile(lambda package: package == __package__, modules)))


class Monitor:
    def __init__(
        self, quiet: bool, tidy: Callable[[str], str], on_band: Callable[[Band], object] | None = None
    ) -> None:
        self.stop = False
        self._quiet, self._tidy = quiet, tidy
        self._messages: deque[tuple[int, bytes]] = deque()
        self._figures = ("", math.nan, math.nan, math.nan, math.nan, math.nan)
        self._start_s = self._shown_s = time.monotonic()
        self._shown_stage = ""
        self._open_width = 0
        self._overwrites = not quiet and ("ipykernel" in sys.modules or sys.stderr.isatty())
        self._on_band = on_band
        self._failure: BaseException | None = None  # of on_band
        self._notebook = sys.modules.get("IPython.display") if not quiet and "ipykernel" in sys.modules else None
        self._undrawn: deque[Picture] = deque(maxlen=1)
        self._picture: Any = None  # the notebook's handle on it

    def on_message(self, kind: int, text: bytes, _context: int) -> None:
        self._messages.append((kind, text))

    def on_progress(self, progress: int, _context: int) -> bool:
        number = library().spinpass_progress_number
        stage = library().spinpass_progress_stage(progress).decode()
        self._figures = (
            stage,
            number(progress, b"iteration"),
            number(progress, b"force_T"),
            number(progress, b"barrier_J"),
            number(progress, b"time_s"),
            number(progress, b"left_s"),
        )
        if (self._on_band or self._notebook) and library().spinpass_progress_band(progress, None):
            self._watch(Band(progress))
        return self.stop

    def _watch(self, band: Band) -> None:
        """An exception cannot pass through the library, so it stops the run, and `show` raises it."""
        try:
            if self._on_band:
                self._on_band(band)
        except BaseException as failure:
            self._failure, self.stop = failure, True
        band._expire()
        caption = f"iteration {band.iteration}, force {band.force_T:.1e} T"
        self._undrawn.append(Picture(band.distance_rad, band.energy_above_initial_J, caption))

    def _draw_band(self) -> None:
        if not (self._notebook and self._undrawn):
            return
        if self._picture:
            self._picture.update(self._undrawn.pop())
        else:
            self.end_line()
            self._picture = self._notebook.display(self._undrawn.pop(), display_id=True)

    def draw_answer(self, folder: str) -> None:
        """The last band may be that of a higher mechanism."""
        if self._picture and os.path.isfile(os.path.join(folder, "path.csv")):
            path = Result(folder).path
            self._picture.update(Picture(path.distance_rad, path.energy_above_initial_J, "the lowest path"))

    def tell(self, text: bytes) -> None:
        self.end_line()
        print(self._tidy(os.fsdecode(text)), file=sys.stderr, flush=True)

    def show(self, last: bool) -> None:
        while self._messages:
            kind, raw = self._messages.popleft()
            text = self._tidy(os.fsdecode(raw))
            self.end_line()
            if kind == WARNING:
                warnings.warn(text, SpinpassWarning, stacklevel=_users_frame())
            elif not self._quiet:
                print(text, file=sys.stderr, flush=True)
        if self._failure:
            raise self._failure
        if not self._quiet:
            self._draw_band()
            self._show_progress(last)

    def _show_progress(self, last: bool) -> None:
        stage, iteration, force, barrier, time_s, left_s = self._figures
        now = time.monotonic()
        # A log slows down as the run goes on, to a line a minute.
        pause_s = 0 if self._overwrites or last else min(2 + (now - self._start_s) / 10, 60)
        if not stage or (stage == self._shown_stage and now - self._shown_s < pause_s):
            return
        self._shown_stage, self._shown_s = stage, now
        line = f"{now - self._start_s:6.1f} s  {stage:6} {iteration:6.0f}"
        if math.isfinite(time_s):
            line += f"  time {time_s:.4e} s"
        elif math.isfinite(force):
            line += f"  force {force:.1e} T"
        if math.isfinite(left_s):
            line += f" runs  about {math.ceil(left_s)} s left"
        if math.isfinite(barrier):
            line += f"  barrier {barrier:.5e} J"
        if self._overwrites:
            print("\r" + line.ljust(self._open_width), end="", file=sys.stderr, flush=True)
            self._open_width = len(line)
        else:
            print(line, file=sys.stderr, flush=True)

    def end_line(self) -> None:
        if self._open_width:
            print(file=sys.stderr, flush=True)
        self._open_width = 0
