"""Newell's demagnetising tensor (J. Geophys. Res. 98, 9551), in extended precision since it cancels at a distance."""

import itertools

import numpy as np
from sample import Array

NEAR_IMAGES = 2  # periodic images beyond these take the far-field form


def ratio(top: Array, bottom: Array) -> Array:
    """Wherever the bottom is zero, the term's prefactor is zero too."""
    return np.asarray(top / np.where(bottom == 0, 1, bottom))


def newell_f(x: Array, y: Array, z: Array) -> Array:
    r = np.sqrt(x * x + y * y + z * z)
    return np.asarray(
        y / 2 * (z * z - x * x) * np.arcsinh(ratio(y, np.hypot(x, z)))
        + z / 2 * (y * y - x * x) * np.arcsinh(ratio(z, np.hypot(x, y)))
        - x * y * z * np.arctan(ratio(y * z, x * r))
        + (2 * x * x - y * y - z * z) * r / 6
    )


def newell_g(x: Array, y: Array, z: Array) -> Array:
    r = np.sqrt(x * x + y * y + z * z)
    return np.asarray(
        x * y * z * np.arcsinh(ratio(z, np.hypot(x, y)))
        + y / 6 * (3 * z * z - y * y) * np.arcsinh(ratio(x, np.hypot(y, z)))
        + x / 6 * (3 * z * z - x * x) * np.arcsinh(ratio(y, np.hypot(x, z)))
        - z**3 / 6 * np.arctan(ratio(x * y, z * r))
        - z * y * y / 2 * np.arctan(ratio(x * z, y * r))
        - z * x * x / 2 * np.arctan(ratio(y * z, x * r))
        - x * y * r / 3
    )


def octant(counts: Array, h: Array) -> Array:
    """The tensor for offsets of 0 to counts - 1 cells: the second differences of f and g along all three axes."""
    points = np.meshgrid(*(np.arange(counts[a] + 1, dtype=np.longdouble) * h[a] for a in range(3)), indexing="ij")
    tensor = np.empty((*counts, 3, 3))
    for a, b in itertools.combinations_with_replacement(range(3), 2):
        if a == b:
            values = newell_f(points[a], points[a - 1], points[a - 2])
        else:
            values = newell_g(points[a], points[b], points[3 - a - b])
        for axis in range(3):
            parity = -1 if a != b and axis in (a, b) else 1
            values = -np.diff(values, 2, axis, prepend=parity * values.take([1], axis))
        tensor[..., a, b] = tensor[..., b, a] = values / (4 * np.pi * np.prod(h))
    return tensor


def images(periodic: Array, reach: int) -> Array:
    return np.array(list(itertools.product(*(range(-reach * p, reach * p + 1) for p in periodic))))


def far_images(offsets: Array, cells: Array, periodic: Array, h: Array) -> Array:
    """Sums over ever larger boxes of images, extrapolated to an infinite one.

    Each is -V/(4 pi) grad grad (1/r + 3 q/r^5): a dipole, and with q = sum c_k r_k^2 the next order in the cell's size.
    """
    periods_across = np.max(abs(offsets) * h) / np.min((cells * h)[periodic > 0])
    reaches = np.array([5, 9, 16]) * int(np.ceil(periods_across))  # the box must be wide beside the offsets
    shifts = images(periodic, reaches[-1])
    shifts = shifts[abs(shifts).max(axis=1) > NEAR_IMAGES]
    powers = np.array([0, 3 - periodic.sum(), 5 - periodic.sum()])
    weights = np.linalg.inv((reaches[:, None] + 0.5) ** -powers)[0] @ (abs(shifts).max(axis=1) <= reaches[:, None])
    r = (offsets[..., None, :] + shifts * cells) * h
    c = (h**2 - np.mean(h**2)) / 12
    r2, q = (r * r).sum(axis=-1), (r * r) @ c
    w = weights * r2**-2.5

    def outer(factor: Array) -> Array:
        return np.asarray((r * factor[..., None]).swapaxes(-1, -2) @ r)

    diagonal = (w * (r2 + 15 * q / r2)).sum(axis=-1)[..., None] - 6 * c * w.sum(axis=-1)[..., None]
    tensor = diagonal[..., None] * np.eye(3) - outer(w * (3 + 105 * q / r2**2)) + 30 * (c + c[:, None]) * outer(w / r2)
    return np.asarray(np.prod(h) / (4 * np.pi) * tensor)


def demag_tensor(counts: tuple[int, ...], cell_size: tuple[float, ...], repeats: tuple[bool, ...]) -> Array:
    """N[x, y, z, a, b] on the grid of a cyclic convolution, so that negative offsets count from the end."""
    cells, periodic = np.array(counts), np.array(repeats, int)
    h = np.divide(cell_size, cell_size[0])
    grid = np.where(periodic | (cells == 1), cells, 2 * cells)
    offsets = (np.moveaxis(np.indices(tuple(grid)), 0, -1) + grid // 2) % grid - grid // 2
    near = octant(grid // 2 + 1 + NEAR_IMAGES * periodic * cells, h)
    tensor = np.zeros((*grid, 3, 3))
    for shift in images(periodic, NEAR_IMAGES):
        r = offsets + shift * cells
        sign = np.where(r < 0, -1, 1)
        tensor += near[tuple(np.moveaxis(abs(r), -1, 0))] * sign[..., :, None] * sign[..., None, :]
    return tensor + far_images(offsets, cells, periodic, h) if periodic.any() else tensor
