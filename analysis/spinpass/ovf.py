"""Fields as spinpass writes them: OVF 2.0 in binary 8. Other programs' files are the library's to read."""

from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO

import numpy as np
from numpy.typing import NDArray

from .errors import BadInput

Array = NDArray[np.float64]

BEGIN_DATA = b"# Begin: Data Binary 8\n"
CHECK_VALUE = 123456789012345.0


@dataclass(frozen=True)
class Grid:
    nodes: tuple[int, ...]
    step_m: tuple[float, ...]

    def centres(self) -> Array:
        """The nodes' positions, measured from the grid's centre."""
        axes = [(np.arange(n) - (n - 1) / 2) * step for n, step in zip(self.nodes, self.step_m, strict=True)]
        return np.stack(np.meshgrid(*axes, indexing="ij"), axis=-1)


def _read_header(stream: BinaryIO) -> tuple[Grid, int]:
    """The grid, and the number of components."""
    header: dict[str, str] = {}
    for line in stream:
        if line == BEGIN_DATA:
            with suppress(KeyError, ValueError):
                grid = Grid(
                    tuple(int(header[f"{axis}nodes"]) for axis in "xyz"),
                    tuple(float(header[f"{axis}stepsize"]) for axis in "xyz"),
                )
                return grid, int(header["valuedim"])
            break
        key, _, value = line.decode(errors="replace").lstrip("# ").partition(":")
        header[key] = value
    raise BadInput(f"{stream.name} is damaged, or was not written by spinpass")


def read_grid(path: Path) -> Grid:
    with path.open("rb") as stream:
        return _read_header(stream)[0]


def _read_segment(stream: BinaryIO, path: Path) -> Array:
    grid, components = _read_header(stream)
    nx, ny, nz = grid.nodes
    count = 1 + components * nx * ny * nz
    fits = min(nx, ny, nz, components) > 0 and 8 * count <= path.stat().st_size - stream.tell()
    values = np.fromfile(stream, "<f8", count if fits else 0)
    if not fits or values[0] != CHECK_VALUE:
        raise BadInput(f"{path} is damaged or cut short")
    field = values[1:].reshape(nz, ny, nx, components).transpose(2, 1, 0, 3)
    return field[..., 0] if components == 1 else field


def read_segments(path: Path, count: int) -> list[Array]:
    with path.open("rb") as stream:
        return [_read_segment(stream, path) for _ in range(count)]


def read(path: Path) -> Array:
    """The field, with the shape (nx, ny, nz, components), or (nx, ny, nz) if it has one number a site."""
    return read_segments(path, 1)[0]


def write(path: Path, field: Array) -> None:
    components = field.shape[-1]
    nodes = "".join(f"# {axis}nodes: {count}\n" for axis, count in zip("xyz", field.shape[:3], strict=True))
    with path.open("wb") as stream:
        stream.write(b"# OOMMF OVF 2.0\n# Segment count: 1\n# Begin: Segment\n# Begin: Header\n")
        stream.write(
            f"# meshtype: rectangular\n# meshunit: m\n# valuedim: {components}\n{nodes}# End: Header\n".encode()
        )
        stream.write(BEGIN_DATA + np.array(CHECK_VALUE, "<f8").tobytes())
        stream.write(field.transpose(2, 1, 0, 3).astype("<f8", copy=False).tobytes())
        stream.write(b"\n# End: Data Binary 8\n# End: Segment\n")
