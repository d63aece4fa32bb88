"""An Ubermag `System` as a config, with the energies that its OOMMF driver gives. Ubermag itself is not imported."""

import numbers
import warnings
from typing import Any, Protocol, runtime_checkable

import numpy as np

from ..errors import BadInput, SpinpassWarning
from ..ovf import Array
from .meshes import Ids, harmonic_mean, touching

MU_0 = 4e-7 * np.pi
# The entries of our DMI tensor, over Ubermag's D.
DMI = {
    "T": {"D_bulk": 1},
    "O": {"D_bulk": 1},
    "Cnv_x": {"D_yz": 1, "D_zy": -1},
    "Cnv_y": {"D_zx": 1, "D_xz": -1},
    "Cnv_z": {"D_interfacial": -1},
    "D2d_x": {"D_yy": -1, "D_zz": 1},
    "D2d_y": {"D_zz": -1, "D_xx": 1},
    "D2d_z": {"D_xx": -1, "D_yy": 1},
}
Foreign = Any  # an object of Ubermag's


@runtime_checkable
class System(Protocol):
    """What we need of micromagneticmodel.System."""

    m: Foreign
    energy: Foreign
    dynamics: Foreign
    T: Foreign


def _given(term: Foreign, name: str) -> Foreign:
    """A parameter that was left out is its class's descriptor."""
    return vars(term).get(name)


class _Sample:
    """Every constant is held cell by cell, with its components along the last axis."""

    def __init__(self, system: System) -> None:
        self.mesh, self.m = system.m.mesh, np.asarray(system.m.array, float)
        if self.m.ndim != 4 or self.m.shape[3] != 3:
            raise BadInput("system.m must be a field of three components on a mesh of three dimensions")
        Ms = np.linalg.norm(self.m, axis=-1, keepdims=True)
        self.magnetic, self.constants = Ms[..., 0] > 0, {"Ms": Ms}
        if not self.magnetic.any():
            raise BadInput("system.m is zero everywhere")
        self.periodic = [self.mesh.bc not in ("neumann", "dirichlet") and axis in self.mesh.bc for axis in "xyz"]
        self.names = [*self.mesh.subregions, "entire"]
        self.ids: Ids = np.full(self.magnetic.shape, len(self.names) - 1)
        for number, region in reversed(list(enumerate(self.mesh.subregions.values()))):  # the first one wins
            self.ids[self.mesh.region2slices(region)] = number
        self.keys: dict[str, Any] = {"demag": False}

    def cells(self, term: Foreign, name: str, components: int = 1) -> Array:
        value = _given(term, name)
        if value is None:
            raise BadInput(f"{term.name} has no {name}")
        if isinstance(value, dict):
            by_region: list[Any] = [value.get(region, value.get("default", 0)) for region in self.names]
            return np.array([np.broadcast_to(item, components) for item in by_region], np.float64)[self.ids]
        if hasattr(value, "mesh"):
            if not value.mesh.allclose(self.mesh):
                raise BadInput(f"{term.name}: {name} must be on the mesh of system.m")
            return np.asarray(value.array, float)
        return np.broadcast_to(np.asarray(value, float), (*self.ids.shape, components))

    def add(self, key: str, values: Array) -> None:
        self.constants[key] = self.constants.get(key, 0) + values

    def set(self, term: Foreign, **names: str) -> None:
        for key, name in names.items():
            if key in self.constants:
                raise BadInput(f"{term.name}: one more term of this kind cannot be carried over")
            self.constants[key] = self.cells(term, name, 3 if "axis" in key else 1)

    def links(self, by_region: dict[str, float]) -> list[tuple[int, int, float, float, float]]:
        """For each two regions that touch: their ids, their own values, and that between them."""
        default, found = by_region.get("default", 0), []
        for a, b in touching(np.where(self.magnetic, self.ids, -1), self.periodic):
            first, second = self.names[a], self.names[b]
            between = by_region.get(f"{first}:{second}", by_region.get(f"{second}:{first}", default))
            found.append((a, b, by_region.get(first, default), by_region.get(second, default), between))
        return found

    def exchange(self, term: Foreign) -> None:
        self.set(term, A="A")
        for a, b, first, second, between in self.links(term.A) if isinstance(term.A, dict) else []:
            if between != (mean := harmonic_mean(first, second)):
                if between < 0 or not mean:
                    raise BadInput(f"{term.name}: A between {self.names[a]} and {self.names[b]} cannot be carried over")
                self.keys["region_map"] = {"path": self.ids[..., None]}
                self.keys.setdefault("boundaries", []).append(
                    {"id": a, "other_id": b, "exchange_scale": between / mean}
                )

    def dmi(self, term: Foreign) -> None:
        for a, b, first, second, between in self.links(term.D) if isinstance(term.D, dict) else []:
            if not np.isclose(between, (first + second) / 2, atol=0):
                key = f"{self.names[a]}:{self.names[b]}"
                raise BadInput(f"{term.name}: D['{key}'] must be the mean of the two sides' D, as it is in spinpass")
        kind = term.crystalclass + "_z" * (term.crystalclass in ("Cnv", "D2d"))
        for key, factor in DMI[kind].items():
            self.add(key, factor * self.cells(term, "D"))

    def uniaxial(self, term: Foreign) -> None:
        if _given(term, "K2") is not None:
            self.set(term, Ku1="K1", Ku2="K2", u_axis="u")
        elif "Ku1" in self.constants:
            self.set(term, Ku1_second="K", u_axis_second="u")
        else:
            self.set(term, Ku1="K", u_axis="u")

    def zeeman(self, term: Foreign) -> None:
        if any(_given(term, name) is not None for name in ("wave", "func", "tcl_strings")):
            raise BadInput(f"{term.name}: a field that varies in time cannot be carried over")
        self.add("field", MU_0 * self.cells(term, "H", 3))

    def take(self, term: Foreign) -> None:
        match type(term).__name__:
            case "Exchange":
                self.exchange(term)
            case "DMI":
                self.dmi(term)
            case "UniaxialAnisotropy":
                self.uniaxial(term)
            case "CubicAnisotropy":
                self.set(term, Kc1="K", c_axis1="u1", c_axis2="u2")
            case "Zeeman":
                self.zeeman(term)
            case "Demag":
                self.keys["demag"] = True
            case kind:
                raise BadInput(f"{term.name}: Ubermag's {kind} cannot be carried over")

    def take_motion(self, term: Foreign) -> None:
        if type(term).__name__ == "Damping":
            self.set(term, alpha="alpha")
        elif type(term).__name__ == "Precession" and isinstance(term.gamma0, numbers.Real):
            self.add("gamma", self.cells(term, "gamma0") / MU_0)
        else:
            warnings.warn(f"{term.name} has no energy, and is left out", SpinpassWarning, stacklevel=2)

    def config(self) -> dict[str, Any]:
        mesh = {"cells": self.ids.shape, "cell_size": self.mesh.cell, "periodic": self.periodic, "edges": "staircase"}
        config: dict[str, Any] = {"mesh": mesh, "material": {}, "initial": self.m} | self.keys
        if not self.magnetic.all():
            config["geometry"] = {"shape": "file", "path": self.m}
        for key, values in self.constants.items():
            # An axis may be zero where it has no constant.
            counts = self.magnetic & values.any(axis=-1) if "axis" in key else self.magnetic
            if not counts.any():
                continue
            usual = values[counts].max(axis=0) if key == "Ms" else values[counts][0]
            uniform = np.allclose(values[counts], usual, rtol=1e-12, atol=0)
            if key == "field":
                config |= {"field": usual} if uniform else {"field_map": {"path": values, "scale": 1}}
                continue
            config["material"][key] = usual.squeeze()
            if not uniform:
                values = np.where(counts[..., None], values, usual)
                config.setdefault("maps", []).append({"constant": key, "path": values})
        return config


def config_of(system: System) -> dict[str, Any]:
    if system.m is None:
        raise BadInput("the system has no m, which gives the mesh, Ms and `initial`")
    sample = _Sample(system)
    for term in system.energy:
        sample.take(term)
    for term in system.dynamics:
        sample.take_motion(term)
    return sample.config() | {"temperature": system.T or None}
