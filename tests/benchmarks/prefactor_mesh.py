#!/usr/bin/env python3
"""Checks that a prefactor changes by under a factor of 2 when cells of half the wall width are halved twice.

The wall width is sqrt(A / K), with K the anisotropy less a film's demag. Flags after `--` go to `spinpass rate`.
"""

import argparse
import json
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

from sample import Group
from solver import config_text, parse_with_program

NM = 1e-9
UP, DOWN = ({"type": "uniform", "m": (0, 0, z)} for z in (1, -1))
WALL = {"type": "wall", "from": (0, 0, -1), "through": (1, 1, 0), "to": (0, 0, 1)}
MATERIAL = {"Ms": 1e6, "A": 16e-12, "Ku1": 0.25e6, "alpha": 0.1}  # a wall width of 8 nm
FILM_DEMAG = 0.628e6  # mu0 Ms^2 / 2
COMMON = {"demag": False, "temperature": 50, "initial": UP, "final": DOWN, "via": [WALL]}


@dataclass
class Case:
    cells: tuple[int, int, int]  # of the coarsest mesh; an axis of one cell is not divided
    material: Group
    settings: Group
    cell_size: float = 4 * NM
    periodic: tuple[bool, bool, bool] = (False, False, False)

    def config(self, division: int) -> str:
        mesh = {
            "cells": [n * division if n > 1 else 1 for n in self.cells],
            "cell_size": [self.cell_size / division if n > 1 else NM for n in self.cells],
            "periodic": self.periodic,
        }
        settings = COMMON | {"mesh": mesh, "material": MATERIAL | self.material} | self.settings
        return "".join(f"{key} = {config_text(value)};\n" for key, value in settings.items() if value != [])


def uniform(*m: float) -> Group:
    return {"type": "uniform", "m": m}


def box(x: float, width: float, **keys: object) -> Group:
    """A slab across the sample; lengths are nanometres."""
    return {"shape": "box", "center": (x * NM, 0, 0), "size": (width * NM, 1, 1), **keys}


def overlay(first: Group, *others: Group) -> Group:
    return {"type": "overlay", "states": [first, *others]}


TOP_LAYER = {"within": {"shape": "box", "center": (0, 0, NM), "size": (1, 1, 2 * NM)}}
REVERSED_WALL = WALL | {"from": (0, 0, 1), "through": (-1, -1, 0), "to": (0, 0, -1)}
UPPER_HALF = {"shape": "box", "center": (0, 0, 2 * NM), "size": (1, 1, 4 * NM)}
BUBBLE = {"within": {"shape": "cylinder", "size": (20 * NM, 20 * NM, 1)}}

CASES = {
    "film_demag": Case((12, 6, 1), {"Ku1": 0.2e6 + FILM_DEMAG}, {"demag": True}),
    "film_dmi": Case((12, 6, 1), {"D_interfacial": 1.2e-3}, {"via": [WALL | {"through": (1, 0.2, 0)}]}),
    "stack": Case(
        (12, 6, 1),
        {"Ku1": 0.15e6 + FILM_DEMAG},
        {
            "demag": True,
            "layers": [
                {"thickness": NM, "spacer": 0.5 * NM, "coupling": 0.5e-3},
                {"thickness": 0.6 * NM, "material": {"Ms": 0.6e6, "A": 10e-12, "Ku1": 0.36e6}},
            ],
        },
    ),
    "synthetic_antiferromagnet": Case(
        (12, 6, 1),
        {"Ku1": 0.2e6 + FILM_DEMAG},
        {
            "demag": True,
            "layers": [{"thickness": NM, "spacer": NM, "coupling": -0.5e-3}, {"thickness": 0.8 * NM}],
            "initial": overlay(UP, DOWN | TOP_LAYER),
            "final": overlay(DOWN, UP | TOP_LAYER),
            "via": [overlay(WALL, REVERSED_WALL | TOP_LAYER)],
        },
    ),
    "cubic_grain": Case(
        (8, 3, 3),
        {"Ms": 0.4e6, "Ku1": 0, "Kc1": 0.25e6},
        {"demag": True, "initial": uniform(1, 0, 0), "final": uniform(0, 0, 1), "via": []},
    ),
    "periodic_film": Case(
        (14, 14, 1),
        {},
        {"field": (0.05, 0, -0.2), "via": [overlay(UP, uniform(1, 0, -1) | BUBBLE)]},
        periodic=(True, True, False),
    ),
    "fourth_order": Case((12, 6, 1), {"Ku1": 0.15e6, "Ku2": 0.1e6}, {"field": (0, 0.02, 0)}),
    "pinned_edge": Case(
        (14, 5, 1),
        {},
        {
            "regions": [box(-26, 4, pinned=True)],
            "field": (0, 0.02, -0.15),
            "final": WALL | {"from": (0, 0, 1), "through": (0, 1, 0), "to": (0, 0, -1), "center": (-12 * NM, 0, 0)},
            "via": [],
        },
    ),
    "two_materials": Case(
        (12, 6, 1),
        {},
        {"regions": [box(16, 16, material={"Ms": 0.7e6, "A": 10e-12, "Ku1": 0.05e6})], "field": (0, 0.02, -0.05)},
    ),
    "thick_bilayer": Case(
        (10, 3, 2),
        {},
        {
            "regions": [UPPER_HALF | {"material": {"Ms": 0.6e6, "A": 8e-12, "Ku1": 0.05e6, "D_bulk": 0.3e-3}}],
            "field": (0, 0.02, 0),
        },
    ),
    "grains": Case(
        (12, 6, 1),
        {},
        {"grains": {"size": 12 * NM, "seed": 1, "scatter": {"Ku1": 0.1}, "axis_scatter": "5 deg"}},
    ),
    "two_pieces": Case(
        (16, 4, 1),
        {"Ku1": 0.2e6 + FILM_DEMAG},
        {
            "demag": True,
            "regions": [box(14, 4, material={"Ms": 0})],
            "final": overlay(UP, DOWN | {"within": box(-10, 44)}),
            "via": [],
        },
    ),
    "soft_margins": Case(
        (8, 8, 1),
        {"Ku1": 0},
        {"regions": [box(0, 16, material={"Ku1": 0.25e6, "Ku1_second": 0.05e6})], "via": []},
    ),
    "ferrimagnet": Case(
        (12, 6, 1),
        {"A": 4e-12, "Ku1": 0.15e6, "afmex_cell": -3e-12, "afmex_nn": -8e-12, "latcon": 0.35 * NM},
        {"demag": True, "second_sublattice": {"Ms": 0.7e6}},
    ),
}


def prefactor(program: Path, config: Path, flags: list[str], timeout: float) -> float:
    """Langer's, in Hz; NaN if there is none."""
    output = config.with_suffix(".out")
    commands = (
        ["run", str(config), "-o", str(output), "--force"],
        ["rate", str(output), "--multiplicity", "1", *flags],
    )
    for command in commands:
        try:
            subprocess.run([program.absolute(), *command, "-q"], capture_output=True, timeout=timeout, check=True)
        except subprocess.SubprocessError as failure:
            print(failure, file=sys.stderr)
            return float("nan")
    return float((json.loads((output / "rate.json").read_text())["langer"] or {}).get("prefactor_Hz") or "nan")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=CASES, default=list(CASES), metavar="SAMPLE", help="%(choices)s")
    parser.add_argument("--keep", type=Path, metavar="DIR", help="keep the configs and results here")
    parser.add_argument("--timeout", type=float, default=1800, help="seconds for one run of spinpass")
    options, flags = parse_with_program(parser)

    print(f"{'prefactor in Hz':26} {'h':>9} {'h/2':>9} {'h/4':>9}  largest / smallest")
    passes = []
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(options.keep or scratch)
        folder.mkdir(parents=True, exist_ok=True)
        for name in options.only:
            values = []
            for division in (1, 2, 4):
                config = folder / f"{name}_{division}.cfg"
                config.write_text(CASES[name].config(division))
                values.append(prefactor(options.spinpass, config, flags, options.timeout))
            factor = max(values) / min(values) if all(value > 0 for value in values) else float("nan")
            print(f"{name:26}", *(f"{value:9.3g}" for value in values), f" {factor:.3g}", flush=True)
            passes.append(factor < 2)
    print(f"{passes.count(True)} passed, {passes.count(False)} failed")
    return 0 if all(passes) else 1


if __name__ == "__main__":
    sys.exit(main())
