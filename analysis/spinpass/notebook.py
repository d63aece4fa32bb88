"""The picture of a band that a notebook keeps up to date."""

from dataclasses import dataclass

import numpy as np

from .ovf import Array

ELECTRON_VOLT_J = 1.602176634e-19


@dataclass(repr=False)
class Picture:
    distance_rad: Array
    energy_above_initial_J: Array
    caption: str

    def __repr__(self) -> str:
        return f"<{self.caption}>"

    def _repr_svg_(self) -> str:
        """Matplotlib would hold up the run for far longer than an iteration takes."""
        energy_eV = self.energy_above_initial_J / ELECTRON_VOLT_J
        low, high, length = energy_eV.min(), energy_eV.max(), self.distance_rad[-1]
        xs = np.interp(self.distance_rad, (0, length), (100, 460))
        ys = np.interp(energy_eV, (low, high), (200, 40))
        points = " ".join(f"{x:.1f},{y:.1f}" for x, y in zip(xs, ys, strict=True))
        dots = "".join(f'<circle cx="{x:.1f}" cy="{y:.1f}" r="3"/>' for x, y in zip(xs, ys, strict=True))
        return (
            '<svg xmlns="http://www.w3.org/2000/svg" width="480" height="240" font-family="sans-serif" font-size="12">'
            '<rect width="480" height="240" fill="white"/><path d="M92 32V208H468" fill="none" stroke="grey"/>'
            f'<polyline points="{points}" fill="none" stroke="#0072b2"/><g fill="#0072b2">{dots}</g>'
            f'<text x="100" y="20">{self.caption}</text>'
            f'<g text-anchor="end"><text x="86" y="44">{high:.5g} eV</text><text x="86" y="204">{low:.5g} eV</text>'
            f'<text x="468" y="226">{length:.3g} rad along the path</text></g></svg>'
        )
