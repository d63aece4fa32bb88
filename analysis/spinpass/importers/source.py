"""Another program's text files, as lines that know where they came from."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from ..errors import BadInput
from ..ovf import Array

NUMBER = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)([eEdD][-+]?\d+)?", re.ASCII)  # D is Fortran's exponent


@dataclass(frozen=True)
class Line:
    file: Path
    number: int
    text: str

    def __str__(self) -> str:
        return f"{self.file}:{self.number}"

    @property
    def words(self) -> list[str]:
        return self.text.split()

    def error(self, message: str) -> BadInput:
        return BadInput(f"{self}: {message}")

    def word(self, index: int) -> str:
        if index >= len(self.words):
            raise self.error(f"a value is missing after '{shortened(self.text)}'")
        return self.words[index]

    def real(self, word: str) -> float:
        value = float(word.lower().replace("d", "e")) if NUMBER.fullmatch(word) else math.nan
        if not math.isfinite(value):
            hint = "; use a decimal point, and blanks between values" if "," in word else ""
            raise self.error(f"'{shortened(word)}' is not a number{hint}")
        return value

    def whole(self, word: str) -> int:
        value = self.real(word)
        if not value.is_integer() or abs(value) > 1e9:
            raise self.error(f"'{shortened(word)}' is not a whole number of at most 1e9")
        return int(value)

    def reals(self, count: int, start: int = 0) -> Array:
        return np.array([self.real(self.word(start + k)) for k in range(count)])

    def wholes(self, count: int, start: int = 0) -> list[int]:
        return [self.whole(self.word(start + k)) for k in range(count)]

    def find(self, name: str) -> Path:
        """A file that this line names. The program may have been run from above, or from where we are now."""
        for folder in self.file.parent, self.file.absolute().parent.parent, Path():
            if (folder / name).is_file():
                return folder / name
        raise self.error(f"there is no file '{shortened(name)}' beside {self.file.name}")


def shortened(text: str) -> str:
    text = " ".join(text.split())
    return text if len(text) <= 70 else text[:67] + "..."


def read_text(file: Path) -> str:
    text = file.read_text(encoding="utf-8-sig", errors="replace")
    if "\0" in text:
        raise BadInput(f"{file} is not UTF-8 text; if it is UTF-16, save it as UTF-8")
    return text


def read_lines(file: Path, comment: str = "#") -> list[Line]:
    """The lines that hold something once all from a character of `comment` on is cut off."""
    lines = read_text(file).split("\n")
    texts = [re.split(f"[{re.escape(comment)}]", text)[0] for text in lines] if comment else lines
    return [Line(file, number, text) for number, text in enumerate(texts, 1) if text.strip()]


def following(lines: Sequence[Line], line: Line, count: int) -> list[Line]:
    start = lines.index(line) + 1
    if not 0 <= count <= len(lines) - start:
        raise line.error(f"{count} lines should follow this one, and the file has {len(lines) - start}")
    return list(lines[start : start + count])
