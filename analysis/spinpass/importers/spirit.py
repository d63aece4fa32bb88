"""Spirit's input.cfg, as Spirit 2.2 reads it. Its units and signs are ours, and the library reads its pairs."""

import itertools
import re
from dataclasses import replace
from pathlib import Path

import numpy as np

from ..ovf import Array
from .lattices import MOST_ATOMS, Pair, Pairs, couplings, reverse, set_for_atoms, tiled
from .model import Model, Options, check_cells
from .source import NUMBER, Line, following, read_lines

ROOT = 3**0.5 / 2
HEXAGONAL = (ROOT, -0.5, 0), (ROOT, 0.5, 0), (0, 0, 1)
BRAVAIS = {
    "sc": ((1, 0, 0), (0, 1, 0), (0, 0, 1)),
    "fcc": ((0.5, 0, 0.5), (0.5, 0.5, 0), (0, 0.5, 0.5)),
    "bcc": ((0.5, 0.5, -0.5), (-0.5, 0.5, -0.5), (0.5, -0.5, -0.5)),
    "hex2d": HEXAGONAL,
    "hex2d60": HEXAGONAL,
    "hex2d120": ((0.5, -ROOT, 0), (0.5, ROOT, 0), (0, 0, 1)),
}
HARMLESS = re.compile(r"(llg|mc|gneb|mmf|ema|log|save|output|ddi)_.*")  # solvers, output, and what `ddi_method` covers
KNOWN = re.compile(
    r"hamiltonian|boundary_conditions|bravais_(lattice|vectors|matrix)|lattice_constant|n_basis_cells|basis(_file)?|mu_s"
    r"|external_field_(magnitude|normal)|(cubic_)?anisotropy_magnitude|anisotropy_(normal|file)|n_anisotropy"
    r"|n_interaction_(pairs|quadruplets)|interaction_(pairs|quadruplets)_file|n_shells_(exchange|dmi)|jij|dij"
    r"|dm_chirality|n_defects|defects_from_file|pin_n[abc](_left|_right)?|pinning_cell|n_pinned|pinned_from_file"
)
SPIRITS_SHELL_WIDTH = 1e-3  # angstrom
OUR_SHELL_WIDTH = 2e-3  # of the shortest distance
MOST_SHELLS, MOST_DISTANCES = 30, 2e7


class Input:
    """One of Spirit's files. A key's first line counts, and the lines that no key has taken are `unread`."""

    def __init__(self, file: Path) -> None:
        lines = (replace(line, text=re.sub(r"[|+]", "", line.text)) for line in read_lines(file))
        self.lines = [line for line in lines if line.words]
        self.unread = set(self.lines)

    def find(self, key: str) -> Line | None:
        line = next((line for line in self.lines if line.words[0].lower() == key), None)
        if line and line.text[0].isspace():
            raise line.error(f"Spirit skips {key}, since it is indented; remove the blanks before it, or the line")
        self.unread -= {line}
        return line

    def reals(self, key: str, *default: float) -> tuple[Array, Line | None]:
        line = self.find(key)
        return line.reals(len(default), 1) if line else np.array(default, float), line

    def after(self, line: Line, count: int) -> list[Line]:
        rows = following(self.lines, line, count)
        self.unread -= set(rows)
        return rows

    def table(self, count_key: str, file_key: str, headers: int) -> list[Line]:
        """The lines of a table that follows its count here, or that is in a file of its own."""
        if line := self.find(count_key):
            count = line.wholes(1, 1)[0]
            return self.after(line, headers + count) if count else []
        if line := self.find(file_key):
            other = Input(line.find(line.word(1)))
            if not other.lines:
                raise line.error(f"{line.word(1)} is empty; remove this line if there is no such table")
            return other.table(count_key, file_key, headers) if other.find(count_key) else other.lines
        return []


def read(file: Path, options: Options) -> Model:
    model, source = Model(f"Spirit's {file.name}", options), Input(file)
    kind = source.find("hamiltonian")
    name = kind.word(1) if kind else "heisenberg_neighbours"
    if kind and name not in ("heisenberg_neighbours", "heisenberg_pairs"):
        raise kind.error(f"only heisenberg_neighbours and heisenberg_pairs can be carried over, and not {name}")
    _lattice(source, model)
    _moments(source, model)
    if name == "heisenberg_pairs":
        _table(source, model, "pairs")
    else:
        _shells(source, model)
    _table(source, model, "quadruplets")
    _anisotropy(source, model)
    _field(source, model)
    _dipoles(source, model)
    _vacancies(source, model)
    _pinning(source, model)
    _motion(source, model)
    _account_for_the_rest(source, model)
    return model


def _lattice(source: Input, model: Model) -> None:
    vectors = np.eye(3)
    if line := source.find("bravais_lattice"):
        if line.word(1).lower() not in BRAVAIS:
            raise line.error(f"the lattice must be one of {', '.join(BRAVAIS)}")
        vectors = np.array(BRAVAIS[line.word(1).lower()], float)
    elif line := source.find("bravais_vectors"):
        vectors = np.array([row.reals(3) for row in source.after(line, 3)])
    elif line := source.find("bravais_matrix"):
        vectors = np.array([row.reals(3) for row in source.after(line, 3)]).T
    model.set("lattice.vectors", vectors.tolist(), line)

    holder = Input(line.find(line.word(1))) if (line := source.find("basis_file")) else source
    basis = [[0.0, 0.0, 0.0]]
    if line := holder.find("basis"):
        count = holder.after(line, 1)[0]
        if len(count.words) > 1 and NUMBER.fullmatch(count.words[1]):
            raise count.error("the number of atoms should follow `basis`; this is the layout of Spirit 1")
        if not 1 <= count.wholes(1)[0] <= MOST_ATOMS:
            raise count.error(f"a basis may have 1 to {MOST_ATOMS} atoms")
        basis = [row.reals(3).tolist() for row in holder.after(count, count.wholes(1)[0])]
    model.set("lattice.basis", basis, line)

    (constant,), line = source.reals("lattice_constant", 1)
    model.set("lattice.constant", constant * 1e-10, line)
    cells = line.wholes(3, 1) if (line := source.find("n_basis_cells")) else [100, 100, 1]
    check_cells(cells, len(basis), line)
    model.set("lattice.cells", cells, line)
    periodic, line = source.reals("boundary_conditions", 0, 0, 0)
    model.set("lattice.periodic", (periodic != 0).tolist(), line)


def _moments(source: Input, model: Model) -> None:
    if line := source.find("atom_types"):
        raise line.error("a random alloy cannot be carried over")
    mu_s = np.ones(len(model.config["lattice"]["basis"]))
    if line := source.find("mu_s"):
        given = line.reals(max(1, min(len(line.words) - 1, mu_s.size)), 1)
        mu_s[:], mu_s[: given.size] = given[0], given
        if not mu_s.all():
            raise line.error("an atom without a moment keeps its exchange in Spirit, and is a vacancy in spinpass")
    set_for_atoms(model, "material.mu_s", mu_s, line)


def _table(source: Input, model: Model, kind: str) -> None:
    rows = source.table(f"n_interaction_{kind}", f"interaction_{kind}_file", headers=1)
    if len(rows) < 2:
        return
    model.set(f"{kind}.path", rows[0].file, comment="Spirit's own table")
    lattice = model.config["lattice"]
    for column, heading in enumerate(rows[0].words):
        if offset := re.fullmatch(r"d([abc])(_[jkl])?", heading.lower()):
            axis = "abc".index(offset[1])
            far = [row for row in rows[1:] if abs(row.wholes(1, column)[0]) > lattice["cells"][axis]]
            if far and lattice["periodic"][axis]:
                model.differs(
                    far[0], "this reaches beyond the next period: Spirit leaves it out, and spinpass does not"
                )


def _neighbours(
    vectors: Array, atoms: Array, reach: list[int], shells: int, width: float, relative: bool
) -> dict[Pair, int]:
    """The shell of each pair that has one, listed in one direction."""
    cells = np.array(list(itertools.product(*(range(-n, n + 1) for n in reach))))
    distances = np.linalg.norm((cells @ vectors)[None, None] + atoms[None, :, None] - atoms[:, None, None], axis=-1)
    found, radius = {}, 0.0
    if relative and distances.any():
        width *= distances[distances > 0].min()
    for shell in range(shells):
        radius = distances.min(where=distances > radius + width, initial=np.inf)
        for i, j, cell in np.argwhere(abs(distances - radius) < width).tolist():
            a, b, c = cells[cell].tolist()
            found[max((i, j, a, b, c), reverse((i, j, a, b, c)))] = shell
    return found


def _shell_values(source: Input, count_key: str, key: str) -> tuple[Array, Line | None]:
    count = line.wholes(1, 1)[0] if (line := source.find(count_key)) else 0
    if line and not 0 <= count <= MOST_SHELLS:
        raise line.error(f"there may be 0 to {MOST_SHELLS} shells")
    values, line = source.reals(key, *[0] * count) if count else (np.zeros(0), None)
    if line and len(line.words) > count + 1:
        source.unread.add(line)
    return values, line


def _shells(source: Input, model: Model) -> None:
    J, J_line = _shell_values(source, "n_shells_exchange", "jij")
    D, D_line = _shell_values(source, "n_shells_dmi", "dij")
    (chirality,), line = source.reals("dm_chirality", 1)
    if line and chirality not in (-2, -1, 0, 1, 2):
        raise line.error("dm_chirality must be 1, -1, 2 or -2")
    D = D * np.sign(chirality)

    lattice = model.config["lattice"]
    vectors, basis = np.array(lattice["vectors"]) * lattice["constant"] * 1e10, np.array(lattice["basis"])
    extended = [n > 1 or periodic for n, periodic in zip(lattice["cells"], lattice["periodic"], strict=True)]

    if line := J_line or D_line:
        distances = len(basis) ** 2 * (2 * max(J.size, D.size) + 7) ** sum(extended)
        if distances > MOST_DISTANCES:
            raise line.error("these are too many shells for so large a basis; give a table of pairs instead")

    # Spirit looks no further than the sample, and takes the basis for lengths.
    def spirits(shells: int) -> dict[Pair, int]:
        reach = [min(shells + 2, n - 1) for n in lattice["cells"]]
        return _neighbours(vectors, basis, reach, shells, SPIRITS_SHELL_WIDTH, relative=False)

    def ours(shells: int) -> dict[Pair, int]:
        reach = [(shells + 3) * axis for axis in extended]
        return _neighbours(vectors, basis @ vectors, reach, shells, OUR_SHELL_WIDTH, relative=True)

    if all(spirits(values.size) == ours(values.size) for values in (J, D)):
        if J.any():
            model.set("material.J", J.tolist(), J_line)
        if D.any():
            model.set("material.D_bulk" if abs(chirality) == 1 else "material.D_interfacial", D.tolist(), D_line)
        return
    pairs = Pairs()
    for pair, shell in spirits(J.size).items():
        pairs.add(pair, couplings(J=J[shell]))
    for pair, shell in spirits(D.size).items():
        bond = (basis[pair[1]] - basis[pair[0]] + pair[2:]) @ vectors
        e = bond / np.linalg.norm(bond)
        pairs.add(pair, couplings(D=D[shell] * (e if abs(chirality) == 1 else np.cross(e, (0, 0, 1)))))
    pairs.put(model, J_line or D_line, "meV, each pair once")
    model.note(J_line or D_line, "Spirit's shells are not the true ones of this lattice, so the config lists its pairs")


def _anisotropy(source: Input, model: Model) -> None:
    atoms = len(model.config["lattice"]["basis"])
    K, K4, axes = np.zeros(atoms), np.zeros(atoms), np.tile([0.0, 0.0, 1.0], (atoms, 1))
    K_line: Line | None = source.find("n_anisotropy") or source.find("anisotropy_file")
    K4_line = axis_line = K_line
    if K_line:
        rows = source.table("n_anisotropy", "anisotropy_file", headers=1)
        for row in rows[1:]:
            i, uniaxial, axis, cubic = _anisotropy_row(rows[0], row, model)
            if uniaxial and K[i]:
                raise row.error(f"atom {i} has an axis already; put this one in the config, as Ku1_second")
            if uniaxial:
                K[i], axes[i] = uniaxial, axis
            K4[i] += cubic
    else:
        K[:], K_line = source.reals("anisotropy_magnitude", 0)
        axes[:], axis_line = source.reals("anisotropy_normal", 0, 0, 1)
        K4[:], K4_line = source.reals("cubic_anisotropy_magnitude", 0)
    if K.any():
        set_for_atoms(model, "material.Ku1", K, K_line)
        set_for_atoms(model, "material.u_axis", axes, axis_line)
    if K4.any():
        set_for_atoms(model, "material.Kc1", K4, K4_line)
        model.note(K4_line, "Spirit's energy is lower by the constant Kc1 / 2 an atom")


def _anisotropy_row(header: Line, row: Line, model: Model) -> tuple[int, float, Array, float]:
    """The atom, K, its axis and K4."""
    names, lattice = header.text.lower().split(), model.config["lattice"]
    if len(names) > 6 or not set(names) <= {"i", "k", "kx", "ky", "kz", "ka", "kb", "kc", "k4"}:
        raise header.error("the columns must be at most six of i, K, Kx, Ky, Kz, Ka, Kb, Kc and K4")
    values = dict(zip(names, row.reals(len(names)).tolist(), strict=True))
    if not 0 <= (i := int(values.get("i", 0))) < len(lattice["basis"]):
        raise row.error(f"the basis has no atom {i}")
    axis = np.zeros(3)
    if {"ka", "kb", "kc"} <= values.keys():  # Spirit projects these on the lattice vectors
        axis = np.array(lattice["vectors"]) @ [values[f"k{x}"] for x in "abc"] * lattice["constant"] * 1e10
    elif {"kx", "ky", "kz"} <= values.keys():
        axis = np.array([values[f"k{x}"] for x in "xyz"])
    K = values.get("k", float(np.linalg.norm(axis)))
    return i, K, axis if axis.any() else np.array([0.0, 0.0, 1.0]), values.get("k4", 0)


def _field(source: Input, model: Model) -> None:
    (B,), line = source.reals("external_field_magnitude", 0)
    normal = source.reals("external_field_normal", 0, 0, 1)[0]
    normal = normal / np.linalg.norm(normal) if normal.any() else np.array([0.0, 0.0, 1.0])
    model.set("field", (B * normal).tolist(), line)


def _dipoles(source: Input, model: Model) -> None:
    line, ((radius,), _) = source.find("ddi_method"), source.reals("ddi_radius", 0)
    if not line or line.word(1) == "none" or (line.word(1) == "cutoff" and radius == 0):
        return
    if line.word(1) not in ("fft", "cutoff"):
        raise line.error("ddi_method must be none, fft or cutoff")
    if line.word(1) == "cutoff" and radius > 0:
        model.differs(line, "Spirit cuts the dipoles' field off at ddi_radius, and spinpass sums it over all atoms")
    elif any(model.config["lattice"]["periodic"]):
        model.differs(line, "Spirit sums the dipoles of a few periodic images, and spinpass those of all")
    model.set("demag", True, line)


def _site(row: Line, model: Model) -> tuple[int, list[int]]:
    (atom, *cell), lattice = row.wholes(4), model.config["lattice"]
    if not all(0 <= k < n for k, n in zip((atom, *cell), (len(lattice["basis"]), *lattice["cells"]), strict=True)):
        raise row.error("this site lies outside the lattice")
    return atom, cell


def _vacancies(source: Input, model: Model) -> None:
    rows = [row for row in source.table("n_defects", "defects_from_file", headers=0) if row.wholes(1, 4)[0] < 0]
    if rows:
        sites = [{"cell": cell, "atom": atom} for atom, cell in (_site(row, model) for row in rows)]
        model.set("vacancies.sites", sites, rows[0])
        model.note(rows[0], "the vacancies are carried over; Spirit has them only if built with SPIRIT_ENABLE_DEFECTS")


def _pinning(source: Input, model: Model) -> None:
    lattice = model.config["lattice"]
    atoms, cells = len(lattice["basis"]), lattice["cells"]
    pinned: dict[tuple[int, ...], Array] = {}
    if line := source.find("pinning_cell"):
        directions = [row.reals(3) for row in source.after(line, atoms)]
        margin = np.zeros(cells, bool)
        for axis, name in enumerate("abc"):
            both, left, right = (int(source.reals(f"pin_n{name}{side}", 0)[0][0]) for side in ("", "_left", "_right"))
            left, right = (both, both) if both > 0 and not (left and right) else (left, right)
            along = np.arange(cells[axis])
            np.moveaxis(margin, axis, 0)[(along < left) | (along >= cells[axis] - right)] = True
        pinned = {(atom, *cell): directions[atom] for cell in np.argwhere(margin).tolist() for atom in range(atoms)}
    for row in source.table("n_pinned", "pinned_from_file", headers=0):
        atom, cell = _site(row, model)
        pinned[(atom, *cell)], line = row.reals(3, 4), line or row
    if pinned:
        m = tiled(np.tile([0.0, 0.0, 1.0], (atoms, 1)), cells)
        for (atom, a, b, c), direction in pinned.items():
            m[a * atoms + atom, b, c] = direction
        model.set("pinned", [{"cell": cell, "atom": atom} for atom, *cell in pinned], line)
        model.set_state("initial", m)
        model.note(line, "pinned spins keep their directions in `initial`, so any other `initial` must have them too")


def _motion(source: Input, model: Model) -> None:
    for theirs, ours in ("llg_damping", "material.alpha"), ("llg_temperature", "temperature"):
        (value,), line = source.reals(theirs, 0)
        if value:
            model.set(ours, value, line)
    (torque,), line = source.reals("llg_stt_magnitude", 0)
    if torque:
        model.note(line, "the spin torque is left out, since it has no energy; the config's `current` can give one")


def _account_for_the_rest(source: Input, model: Model) -> None:
    in_table = False
    for line in source.lines:
        key = line.words[0].lower()
        is_row = bool(NUMBER.fullmatch(key)) or key == "i"
        if line not in source.unread or HARMLESS.fullmatch(key):
            in_table = False
        elif is_row:
            if not in_table:
                model.note(line, "these rows are left out, as in Spirit: no table that is in use counts them")
            in_table = True
        elif KNOWN.fullmatch(key):
            model.note(line, f"Spirit does not use {key} here, or not all of its values, and neither does the config")
            in_table = True
        elif line.words[1:] and all(NUMBER.fullmatch(word) and not line.real(word) for word in line.words[1:]):
            model.note(line, f"Spirit 2.2 has no key '{line.words[0]}', and it is 0, so it is left out")
        else:
            model.differs(line, f"Spirit 2.2 has no key '{line.words[0]}', so it is left out, whatever it meant")
            in_table = True
