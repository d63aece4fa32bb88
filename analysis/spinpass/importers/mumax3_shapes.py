"""mumax3's shapes and states, as functions of the cells' centres."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from ..ovf import Array

Mask = NDArray[np.bool_]
Keys = dict[str, Any]
ENDLESS = 1.0  # m: a config's extent that goes right through


@dataclass(frozen=True)
class Shape:
    """`inside` takes positions with x, y and z along the last axis. `keys` is the config's shape, if it has one."""

    inside: Callable[[Array], Any]
    keys: Keys | None = None

    def combined(self, other: "Shape", kind: str, rule: Callable[[Mask, Mask], Mask]) -> "Shape":
        keys = None
        if self.keys and other.keys:
            same_kind = self.keys["shape"] == kind and not self.keys.get("invert")
            keys = {"shape": kind, "shapes": [*(self.keys["shapes"] if same_kind else [self.keys]), other.keys]}
        return Shape(lambda r: rule(self.inside(r), other.inside(r)), keys)

    def mapped(self, back: Callable[[Array], Array], change: Callable[[Keys], Keys | None]) -> "Shape":
        """`back` takes a position to where it was before, and `change` does the opposite to a solid's keys."""

        def changed(keys: Keys) -> Keys | None:
            if "shapes" not in keys:
                return change(keys)
            parts = [changed(part) for part in keys["shapes"]]
            return keys | {"shapes": parts} if all(parts) else None

        return Shape(lambda r: self.inside(back(r)), self.keys and changed(self.keys))


@dataclass(frozen=True)
class State:
    at: Callable[[Array], Array]
    random: bool = False
    vectors: Array | None = None  # of a mask, which the script fills cell by cell


def _center(keys: Keys) -> Array:
    return np.array(keys.get("center", (0.0, 0.0, 0.0)))


def _rotation(axis: int, angle: float) -> Array:
    turn, (a, b) = np.eye(3), ((axis + 1) % 3, (axis + 2) % 3)
    turn[(a, a, b, b), (a, b, a, b)] = np.cos(angle), -np.sin(angle), np.sin(angle), np.cos(angle)
    return turn


def _moved(shape: Shape, x: float, y: float, z: float) -> Shape:
    shift = np.array([x, y, z])
    return shape.mapped(lambda r: r - shift, lambda keys: keys | {"center": (_center(keys) + shift).tolist()})


def _scaled(shape: Shape, x: float, y: float, z: float) -> Shape:
    factors = np.array([x, y, z])

    def change(keys: Keys) -> Keys | None:
        if "size" not in keys or "rotation" in keys or factors.min() <= 0:
            return None
        size = np.where(np.equal(keys["size"], ENDLESS), ENDLESS, keys["size"] * factors)
        return keys | {"size": size.tolist(), "center": (_center(keys) * factors).tolist()}

    return shape.mapped(lambda r: r / factors, change)


def _turned(shape: Shape, axis: int, angle: float) -> Shape:
    turn = _rotation(axis, angle)
    turned = {"rotation": angle % (2 * np.pi), "rotation_axis": np.eye(3)[axis].tolist()}
    return shape.mapped(
        lambda r: r @ turn,
        lambda keys: None if "rotation" in keys else keys | turned | {"center": (turn @ _center(keys)).tolist()},
    )


def _repeated(shape: Shape, x: float, y: float, z: float) -> Shape:
    period = np.array([x or np.inf, y or np.inf, z or np.inf])

    def folded(r: Array) -> Array:
        return np.where(abs(r) > period / 2, np.sign(r) * (np.fmod(abs(r + period / 2), period) - period / 2), r)

    return Shape(lambda r: shape.inside(folded(r)))


def _inverse(shape: Shape) -> Shape:
    return Shape(lambda r: ~shape.inside(r), shape.keys and shape.keys | {"invert": not shape.keys.get("invert")})


def _solid(kind: str, *size: float) -> Keys:
    return {"shape": kind, "size": [min(extent, ENDLESS) for extent in size]}


def _cuboid(x: float, y: float, z: float) -> Shape:
    return Shape(lambda r: (abs(r) < np.array([x, y, z]) / 2).all(axis=-1), _solid("box", x, y, z))


def _ellipsoid(x: float, y: float, z: float) -> Shape:
    keys = _solid("ellipsoid" if z < np.inf else "cylinder", x, y, z)
    return Shape(lambda r: ((r / (x, y, z)) ** 2).sum(axis=-1) <= 0.25, keys)


def _cylinder(diameter: float, height: float) -> Shape:
    disc, keys = _ellipsoid(diameter, diameter, np.inf), _solid("cylinder", diameter, diameter, height)
    return Shape(lambda r: disc.inside(r) & (abs(r[..., 2]) <= height / 2), keys)


def _cone(diameter: float, height: float) -> Shape:
    def inside(r: Array) -> Mask:
        up = r[..., 2] / height
        return np.asarray((up >= 0) & (((r[..., :2] / diameter) ** 2).sum(axis=-1) <= (1 - up) ** 2 / 4) & (up <= 1))

    return Shape(inside, _solid("cone", diameter, diameter, height) | {"center": [0, 0, height / 2]})


def _triangle(x0: float, y0: float, x1: float, y1: float, x2: float, y2: float) -> Shape:
    to_sides = np.linalg.inv([[x1 - x0, y1 - y0], [x2 - x0, y2 - y0]])

    def inside(r: Array) -> Mask:
        parts = (r[..., :2] - (x0, y0)) @ to_sides
        return np.asarray((parts >= 0).all(axis=-1) & (parts.sum(axis=-1) <= 1))

    return Shape(inside, {"shape": "polygon", "points": [[x0, y0], [x1, y1], [x2, y2]]})


def between(axis: int, low: float, high: float) -> Shape:
    e = np.eye(3)[axis]
    faces = [{"normal": (s * e).tolist(), "distance": s * x} for s, x in ((-1, low), (1, high)) if abs(x) < ENDLESS]
    keys = {"shape": "polyhedron", "faces": faces} if faces else _solid("box", *[ENDLESS] * 3)
    return Shape(lambda r: (r[..., axis] >= low) & (r[..., axis] < high), keys)


def cell(centre: Array, size: Array) -> Shape:
    return _moved(_cuboid(*size), *centre)


def picture(file: Path, size: Array) -> Shape:
    """The dark pixels that are not transparent, stretched over a mesh of this size."""
    try:
        with Image.open(file) as image:
            pixels = np.asarray(image.convert("RGBA"))[::-1].swapaxes(0, 1) / 255
    except (OSError, Image.DecompressionBombError):
        raise ValueError(f"{file} cannot be read as a picture") from None
    dark = (pixels[..., 3] > 0) & (pixels[..., :3].mean(axis=-1) * pixels[..., 3] < 0.5)

    def inside(r: Array) -> Mask:
        x, y = np.moveaxis(np.trunc((r[..., :2] / size[:2] + 0.5) * dark.shape).astype(int), -1, 0)
        within = (x >= 0) & (x < dark.shape[0]) & (y >= 0) & (y < dark.shape[1])
        return np.asarray(within & dark[x * within, y * within])

    return Shape(inside)


SHAPES: dict[str, Callable[..., Shape]] = {
    "universe": lambda: _cuboid(np.inf, np.inf, np.inf),
    "cuboid": _cuboid,
    "rect": lambda x, y: _cuboid(x, y, np.inf),
    "square": lambda side: _cuboid(side, side, np.inf),
    "ellipsoid": _ellipsoid,
    "ellipse": lambda x, y: _ellipsoid(x, y, np.inf),
    "cylinder": _cylinder,
    "circle": lambda diameter: _cylinder(diameter, np.inf),
    "cone": _cone,
    "triangle": _triangle,
    "superball": lambda diameter, p: Shape(lambda r: ((abs(2 * r / diameter) ** (2 * p)).sum(axis=-1) <= 1) & (p > 0)),
    "xrange": lambda low, high: between(0, low, high),
    "yrange": lambda low, high: between(1, low, high),
    "zrange": lambda low, high: between(2, low, high),
}
SHAPE_METHODS: dict[str, Callable[..., Shape]] = {
    "transl": _moved,
    "scale": _scaled,
    "rotx": lambda shape, angle: _turned(shape, 0, angle),
    "roty": lambda shape, angle: _turned(shape, 1, angle),
    "rotz": lambda shape, angle: _turned(shape, 2, angle),
    "repeat": _repeated,
    "inverse": _inverse,
    "add": lambda a, b: a.combined(b, "union", np.logical_or),
    "intersect": lambda a, b: a.combined(b, "intersection", np.logical_and),
    "sub": lambda a, b: a.combined(b, "difference", lambda first, second: first & ~second),
    "xor": lambda a, b: Shape(lambda r: a.inside(r) ^ b.inside(r)),
}


def _uniform(x: float, y: float, z: float) -> State:
    return State(lambda r: np.broadcast_to([x, y, z], r.shape))


def _round(plane: Array, profile: Callable[[Array], tuple[Any, Array]], core: float) -> State:
    """`plane` turns the outward direction into m's. `profile` gives m's parts in the plane and along z, from r^2."""

    def at(r: Array) -> Array:
        squares = (r[..., :2] ** 2).sum(axis=-1, keepdims=True)
        across, along = profile(squares)
        m = np.concatenate([across * r[..., :2] / np.sqrt(squares) @ plane.T, along], axis=-1)
        return np.where(squares > 0, m, (0, 0, core))

    return State(at)


def _two_domains(width: float, *numbers: float) -> State:
    left, wall, right = np.reshape(numbers, (3, 3))

    def at(r: Array) -> Array:
        weight = np.exp(-((r[..., :1] / width) ** 2))
        return np.asarray((1 - weight) * np.where(r[..., :1] < 0, left, right) + weight * wall)

    return State(at)


def _conical(q: Array, axis: Array, angle: float) -> State:
    u = axis / np.linalg.norm(axis)
    second = np.cross((0, 0, 1), u) / np.hypot(*u[:2]) if u[:2].any() else np.array([0, 1, 0])
    first = np.cross(second, u) if u[:2].any() else np.array([1, 0, 0])
    return State(
        lambda r: (
            np.cos(angle) * u + np.sin(angle) * (np.cos(r @ q)[..., None] * first + np.sin(r @ q)[..., None] * second)
        )
    )


def _hopfion(major: float, minor: float) -> State:
    def at(r: Array) -> Array:
        x, y, z = np.moveaxis(r, -1, 0)
        from_ring = np.hypot(x, y) - major + 1j * z
        squares = abs(from_ring / minor) ** 2
        theta = np.where(squares < 1, np.pi * np.exp(1 - 1 / (1 - squares)), 0)
        phi = np.arctan2(y, x) - np.angle(from_ring)
        return np.stack([np.sin(theta) * np.cos(phi), np.sin(theta) * np.sin(phi), np.cos(theta)], axis=-1)

    return State(at)


def states(cell_x: float, width_y: float) -> dict[str, Callable[..., State]]:
    """mumax3 measures its cores and walls in cells."""
    curl = np.array([[0, -1], [1, 0]])

    def vortex(plane: Array, core: float) -> State:
        return _round(plane, lambda squares: (1, 1.5 * core * np.exp(-squares / (2 * cell_x**2))), core)

    def skyrmion(plane: Array, core: float) -> State:
        def profile(squares: Array) -> tuple[Array, Array]:
            along = core * (2 * np.exp(-squares / (8 * cell_x) ** 2) - 1)
            return 1 - abs(along), along

        return _round(plane, profile, core)

    def vortex_wall(left: float, right: float, circulation: float, core: float) -> State:
        middle = vortex(circulation * curl, core)
        return State(
            lambda r: np.where(
                abs(r[..., :1]) > width_y / 2, np.where(r[..., :1] < 0, (left, 0, 0), (right, 0, 0)), middle.at(r)
            )
        )

    def random(seed: float = 0) -> State:
        return State(lambda r: np.random.default_rng(abs(int(seed))).normal(size=r.shape), random=True)

    return {
        "uniform": _uniform,
        "vortex": lambda circulation, core: vortex(circulation * curl, core),
        "antivortex": lambda circulation, core: vortex(circulation * np.diag([-1, 1]), core),
        "neelskyrmion": lambda charge, core: skyrmion(charge * np.eye(2), core),
        "blochskyrmion": lambda charge, core: skyrmion(charge * curl, core),
        "vortexwall": vortex_wall,
        "twodomain": lambda *numbers: _two_domains(2 * cell_x, *numbers),
        "conical": _conical,
        "helical": lambda q: _conical(q, q, np.pi / 2),
        "hopfioncompactsupport": _hopfion,
        "randommag": random,
        "randommagseed": random,
    }


STATE_METHODS: dict[str, Callable[..., State]] = {
    "transl": lambda state, x, y, z: State(lambda r: state.at(r - (x, y, z)), state.random),
    "scale": lambda state, x, y, z: State(lambda r: state.at(r / (x, y, z)), state.random),
    "rotz": lambda state, a: State(lambda r: state.at(r @ _rotation(2, a)) @ _rotation(2, a).T, state.random),
    "add": lambda a, weight, b: State(lambda r: a.at(r) + weight * b.at(r), a.random or b.random),
}
