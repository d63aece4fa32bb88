#!/usr/bin/env python3
"""Checks kappa: a hedgehog's energy against its closed form, and that a vortex core's barrier converges with the mesh.

Flags after `--` go to spinpass.
"""

import argparse
import json
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

import numpy as np
from mesh import Mesh
from ovf import write_field
from sample import Group, unit
from solver import config_text, parse_with_program

MS, A = 8e5, 13e-12  # permalloy
CORE_GAIN = 6.836  # E = 8 pi A R - CORE_GAIN A l for a hedgehog in a ball, with l = sqrt(A / kappa) well below R
DIAMETER, THICKNESS = 64e-9, 16e-9  # of the vortex's disc

Solver = Callable[[str, Group], Group]


def hedgehog_holds(solve: Solver, folder: Path) -> bool:
    """The radius is five cores, and the outermost half core is pinned."""
    core, cells = 4e-9, 40
    radius = 5 * core
    box = Mesh((cells,) * 3, (2 * radius / cells,) * 3, {"Ms": MS})
    write_field(box, unit(box.positions), folder / "hedgehog.ovf")
    ball = {"shape": "ellipsoid", "size": (2 * radius,) * 3}
    inside = {"shape": "ellipsoid", "size": (2 * radius - core,) * 3}
    settings = {
        "mesh": {"cells": box.nodes, "cell_size": box.steps},
        "geometry": ball,
        "regions": [{"shape": "difference", "shapes": [{"shape": "box", "size": (1, 1, 1)}, inside], "pinned": True}],
        "material": {"Ms": MS, "A": A, "kappa": A / core**2},
        "demag": False,
        "initial": {"type": "file", "path": "hedgehog.ovf"},
    }
    energy = solve("relax", settings)["energy_J"]["total"]
    exact = 8 * np.pi * A * radius - CORE_GAIN * A * core
    print(f"hedgehog: {energy:.5e} J, and {exact:.5e} J in closed form: {energy / exact - 1:+.3%} (under 1%)")
    return bool(abs(energy / exact - 1) < 0.01)


def core_barrier(solve: Solver, cell: float, kappa: float) -> float:
    settings = {
        "mesh": {"cell_size": (cell,) * 3},
        "geometry": {"shape": "cylinder", "size": (DIAMETER, DIAMETER, THICKNESS)},
        "material": {"Ms": MS, "A": A, "kappa": kappa},
        "initial": {"type": "vortex", "core": 1},
        "final": {"type": "vortex", "core": -1},
        "via": [{"type": "overlay", "states": [{"type": "vortex", "core": 1}, lower_half_reversed()]}],
    }
    result = solve("run", settings)
    barrier, way = result["barrier"]["forward_J"], result["mechanisms"][0]
    print(
        f"vortex core: cells of {cell * 1e9:.3g} nm, kappa {kappa:.3g} J/m^3: {barrier:.5e} J, by {way['name']}"
        f"{'' if way['resolved'] else ', not resolved'}, in {result['cost']['seconds']:.0f} s",
        flush=True,
    )
    return float(barrier)


def lower_half_reversed() -> Group:
    """As a way-point, this leads through a Bloch point, where the vortex could also leave the disc and enter again."""
    return {"type": "vortex", "core": -1, "within": {"shape": "box", "size": (1, 1, 1), "center": (0, 0, -0.5)}}


def barrier_converges(solve: Solver, core: float) -> bool:
    coarse, fine = (core_barrier(solve, core / parts, A / core**2) for parts in (2, 4))
    print(f"The barrier changes by {fine / coarse - 1:+.2%} as cells of half the core are halved (under 3%)")
    return abs(fine / coarse - 1) < 0.03


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--core", type=float, default=4, metavar="NM", help="sqrt(A / kappa) for the vortex")
    parser.add_argument("--keep", type=Path, metavar="DIR", help="keep the configs and results here")
    options, flags = parse_with_program(parser)

    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(options.keep or scratch)
        folder.mkdir(parents=True, exist_ok=True)

        def solve(verb: str, settings: Group) -> Group:
            config = folder / f"case_{len(list(folder.glob('*.cfg')))}.cfg"
            config.write_text("".join(f"{key} = {config_text(value)};\n" for key, value in settings.items()))
            output = config.with_suffix(".out")
            command = [options.spinpass.absolute(), verb, config, "-o", output, "-q", *flags]
            subprocess.run(command, stdout=subprocess.DEVNULL, check=True)
            return dict(json.loads((output / "result.json").read_text()))

        passes = [hedgehog_holds(solve, folder), barrier_converges(solve, options.core * 1e-9)]
    print(f"{passes.count(True)} passed, {passes.count(False)} failed")
    return 0 if all(passes) else 1


if __name__ == "__main__":
    sys.exit(main())
