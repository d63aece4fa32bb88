"""What spinpass writes, read by discretisedfield, VTK and Spirit.

Each path has unrelaxed ends of known values and stops after one iteration, since only its files matter here.
"""

import json
import re
import subprocess
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

import numpy as np
import pytest
from common import ROOT
from numpy.typing import NDArray

from spinpass.native import find

df = pytest.importorskip("discretisedfield")
vtk_xml = pytest.importorskip("vtkmodules.vtkIOXML")
vtk_to_numpy = pytest.importorskip("vtkmodules.util.numpy_support").vtk_to_numpy
spirit_state = pytest.importorskip("spirit.state")
from spirit import chain, configuration, geometry, io, system  # noqa: E402

Array = NDArray[np.float64]

NM = 1e-9
NODES = (6, 4, 3)
SITES = int(np.prod(NODES))
SAMPLES = {
    "mesh": """mesh = { cells = (6, 4, 3); cell_size = (1e-9, 2e-9, 3e-9); };
               material = { Ms = 8e5; A = 1e-11; Ku1 = 1e5; };""",
    "stack": """mesh = { cells = (6, 4, 1); cell_size = (1e-9, 2e-9, 1e-9); };
                layers = ( { thickness = 4e-9; cells = 2; spacer = 3e-9; }, { thickness = 1e-9; } );
                material = { Ms = 8e5; A = 1e-11; Ku1 = 1e5; };""",
    "lattice": """lattice = { type = "hexagonal"; basis = ((0, 0, 0), (0.25, 0.375, 0.125)); constant = 3e-10;
                              cells = (3, 4, 3); };
                  material = { mu_s = 2; J = 10; Ku1 = 1; };""",
}
PATH = """
initial = { type = "file"; path = "initial.ovf"; relax = false; };
final = { type = "uniform"; m = (0, 0, -1); relax = false; };
path = { images = 4; adaptive = false; max_iterations = 1; };
"""
SPIRIT_INPUT = "log_to_console 0\nlog_to_file 0\nhamiltonian heisenberg_neighbours\n"
SPIRIT_BOX = "bravais_lattice sc\nn_basis_cells 6 4 3\nmu_s 2\n"
SPIRIT_LATTICE = (
    "bravais_vectors\n1 0 0\n0.5 0.8660254037844386 0\n0 0 1\nlattice_constant 3\n"
    "basis\n2\n0 0 0\n0.25 0.375 0.125\nn_basis_cells 3 4 3\nmu_s 2 2\n"
)

INITIAL = np.random.default_rng(1).normal((0, 0, 1), 0.2, (SITES, 3))
INITIAL /= np.linalg.norm(INITIAL, axis=1, keepdims=True)


def spinpass(*words: str | Path, status: int = 0) -> str:
    done = subprocess.run([find("bin", "spinpass"), *words], capture_output=True, text=True)
    assert done.returncode == status, done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def folders(tmp_path_factory: pytest.TempPathFactory) -> dict[str, Path]:
    root = tmp_path_factory.mktemp("samples")
    mesh = df.Mesh(p1=(0, 0, 0), p2=(6 * NM, 8 * NM, 9 * NM), n=NODES)
    df.Field(mesh, nvdim=3, value=INITIAL.reshape(*NODES[::-1], 3).transpose(2, 1, 0, 3)).to_file(root / "initial.ovf")
    for name, sample in SAMPLES.items():
        (root / f"{name}.cfg").write_text(sample + PATH)
        spinpass("run", root / f"{name}.cfg", "-o", root / name, "--threads", "1", status=3)
        for file_format in ("vtk", "ovf"):
            spinpass("export", root / name, "--format", file_format)
    return {name: root / name for name in SAMPLES}


def vectors(path: Path) -> Array:
    """In the file's order."""
    return df.Field.from_file(path).array.transpose(2, 1, 0, 3).reshape(-1, 3)


def image_file(folder: Path, image: int) -> Path:
    return folder / "images" / f"image_{image:03d}.ovf"


def image_count(folder: Path) -> int:
    return json.loads((folder / "result.json").read_text())["images"]


def series(folder: Path) -> list[Any]:
    """The data sets of path.pvd, whose times and energies must be those of path.csv."""
    table = np.genfromtxt(folder / "path.csv", delimiter=",", names=True)
    entries = ElementTree.parse(folder / "path.pvd").findall("Collection/DataSet")
    assert [float(entry.attrib["timestep"]) for entry in entries] == list(table["distance_rad"])
    data_sets = []
    for entry, energy in zip(entries, table["energy_above_initial_J"], strict=True):
        reader = vtk_xml.vtkXMLGenericDataObjectReader()
        reader.SetFileName(str(folder / entry.attrib["file"]))
        reader.Update()
        data_sets.append(reader.GetOutput())
        assert data_sets[-1].GetFieldData().GetArray("energy_above_initial_J").GetValue(0) == energy
    assert len(data_sets) == image_count(folder)
    return data_sets


def assert_close(actual: Array, expected: Array | tuple[float, ...] | list[float], tolerance: float = 1e-14) -> None:
    np.testing.assert_allclose(actual, expected, rtol=0, atol=tolerance)


@pytest.mark.parametrize("name", SAMPLES)
def test_discretisedfield_reads_the_images(folders: dict[str, Path], name: str) -> None:
    assert_close(vectors(image_file(folders[name], 0)), INITIAL)
    assert_close(vectors(image_file(folders[name], image_count(folders[name]) - 1)), np.tile([0.0, 0, -1], (SITES, 1)))


def test_discretisedfield_reads_the_effective_field(folders: dict[str, Path], tmp_path: Path) -> None:
    only_anisotropy = ["--set", "material.A=0", "--set", "demag=false"]
    spinpass("energy", folders["mesh"] / "config.cfg", *only_anisotropy, "--field", tmp_path / "B.ovf")
    field = df.Field.from_file(tmp_path / "B.ovf")
    assert field.unit == "T"
    assert_close(field.mesh.cell / NM, (1, 2, 3))
    assert_close(vectors(tmp_path / "B.ovf"), 2 * 1e5 / 8e5 * INITIAL * (0, 0, 1))


def test_discretisedfield_reads_the_positions_of_a_stack(folders: dict[str, Path]) -> None:
    z, y, x = np.meshgrid([-3, -1, 3.5], [-3, -1, 1, 3], np.arange(6) - 2.5, indexing="ij")
    assert_close(vectors(folders["stack"] / "positions.ovf") / NM, np.stack([x, y, z], axis=-1).reshape(-1, 3))


@pytest.mark.parametrize(
    ("name", "z_faces", "magnetic_sheets"),
    [("mesh", [-4.5, -1.5, 1.5, 4.5], [0, 1, 2]), ("stack", [-4, -2, 0, 3, 4], [0, 1, 3])],
)
def test_vtk_reads_cells(folders: dict[str, Path], name: str, z_faces: list[float], magnetic_sheets: list[int]) -> None:
    for image, grid in enumerate(series(folders[name])):
        assert_close(vtk_to_numpy(grid.GetXCoordinates()) / NM, np.arange(-3.0, 4))
        assert_close(vtk_to_numpy(grid.GetYCoordinates()) / NM, [-4, -2, 0, 2, 4])
        assert_close(vtk_to_numpy(grid.GetZCoordinates()) / NM, z_faces)
        expected = np.zeros((len(z_faces) - 1, NODES[0] * NODES[1], 3))
        expected[magnetic_sheets] = vectors(image_file(folders[name], image)).reshape(NODES[2], -1, 3)
        assert_close(vtk_to_numpy(grid.GetCellData().GetVectors()), expected.reshape(-1, 3))


def test_both_read_the_fills_of_cut_cells(folders: dict[str, Path]) -> None:
    folder = folders["stack"].with_name("cut")
    grain = 'geometry={shape="ellipsoid"; size=(5.5e-9, 7e-9, 9e-9)}'
    spinpass("run", folder.with_name("stack.cfg"), "--set", grain, "-o", folder, "--threads", "1", status=3)
    spinpass("export", folder)
    sheets = df.Field.from_file(folder / "fill.ovf").array.transpose(2, 1, 0, 3).reshape(NODES[2], -1)
    assert ((sheets > 0) & (sheets < 1)).any()
    for grid in series(folder):
        assert_close(vtk_to_numpy(grid.GetCellData().GetArray("fill")), np.insert(sheets, 2, 0, axis=0).ravel())
    assert series(folders["stack"])[0].GetCellData().GetArray("fill") is None


def test_vtk_reads_a_lattice_as_points(folders: dict[str, Path]) -> None:
    folder = folders["lattice"]
    for image, points in enumerate(series(folder)):
        assert_close(vtk_to_numpy(points.GetPoints().GetData()) / NM, vectors(folder / "positions.ovf") / NM)
        assert_close(vtk_to_numpy(points.GetPointData().GetVectors()), vectors(image_file(folder, image)))
        assert [points.GetCell(i).GetPointId(0) for i in range(points.GetNumberOfCells())] == list(range(SITES))


@pytest.mark.parametrize("name", SAMPLES)
def test_spirit_reads_the_chain_and_an_image(folders: dict[str, Path], name: str, tmp_path: Path) -> None:
    folder, single_precision = folders[name], 1e-6
    (tmp_path / "input.cfg").write_text(SPIRIT_INPUT + (SPIRIT_LATTICE if name == "lattice" else SPIRIT_BOX))
    with spirit_state.State(str(tmp_path / "input.cfg"), quiet=True) as spirit:
        io.image_read(spirit, str(image_file(folder, 0)))
        assert_close(system.get_spin_directions(spirit), INITIAL, single_precision)
        io.chain_read(spirit, str(folder / "chain.ovf"))
        assert chain.get_noi(spirit) == image_count(folder)
        for image in range(image_count(folder)):
            assert_close(
                system.get_spin_directions(spirit, image), vectors(image_file(folder, image)), single_precision
            )
        if name == "lattice":
            angstroms = geometry.get_positions(spirit)
            assert_close(vectors(folder / "positions.ovf") / 1e-10, angstroms - angstroms.mean(axis=0), 1e-5)


def test_the_manual_translates_spirits_hexagonal_lattice(tmp_path: Path) -> None:
    """A skyrmion's DMI energy depends on how the lattice is turned. Spirit works in single precision."""
    lattice = "bravais_lattice hex2d\nn_basis_cells 12 12 1\nmu_s 2\nexternal_field_magnitude 0\nddi_method none\n"
    couplings = "n_shells_exchange 1\njij 10\nn_shells_dmi 1\ndij 4\ndm_chirality 2\n"
    (tmp_path / "input.cfg").write_text(SPIRIT_INPUT + lattice + couplings)
    with spirit_state.State(str(tmp_path / "input.cfg"), quiet=True) as spirit:
        configuration.plus_z(spirit)
        configuration.skyrmion(spirit, 4)
        system.update_data(spirit)
        io.image_write(spirit, str(tmp_path / "skyrmion.ovf"))
        spirit_meV = system.get_energy(spirit)
    translation = re.search(r"hex2d` \| `lattice\.(.*?)`", (ROOT / "docs/coming-from.md").read_text())[1]
    (tmp_path / "ours.cfg").write_text(
        f"""lattice = {{ {translation}; constant = 1e-10; cells = (12, 12, 1); }};
            material = {{ mu_s = 2; J = 10; D_interfacial = 4; }};
            initial = {{ type = "file"; path = "skyrmion.ovf"; }};"""
    )
    ours_J = json.loads(spinpass("energy", tmp_path / "ours.cfg", "--json"))["energy_J"]["total"]
    assert ours_J / 1.602176634e-22 == pytest.approx(spirit_meV, rel=1e-5)


@pytest.mark.parametrize("periodic", [0, 1])
def test_quadruplets_have_spirits_energy(periodic: int, tmp_path: Path) -> None:
    """Both programs read the same input file. Spirit rounds its energy to single precision."""
    table = """n_interaction_quadruplets 3
               i  j da_j db_j dc_j  k da_k db_k dc_k  l da_l db_l dc_l  Q
               0  1 0 0 0           0 1 0 0           1 0 1 0           0.75
               1  0 1 0 0           1 0 0 1           0 0 -1 1          0.5
               1  1 -1 1 0          1 0 0 0           0 0 0 -1          -0.25\n"""
    settings = f"boundary_conditions {periodic} {periodic} 0\nexternal_field_magnitude 0\nddi_method none\n"
    (tmp_path / "input.cfg").write_text(SPIRIT_INPUT.replace("neighbours", "pairs") + SPIRIT_LATTICE + settings + table)
    with spirit_state.State(str(tmp_path / "input.cfg"), quiet=True) as spirit:
        system.get_spin_directions(spirit)[:] = INITIAL
        system.update_data(spirit)
        io.image_write(spirit, str(tmp_path / "state.ovf"))
        spirit_meV = system.get_energy(spirit)
    (tmp_path / "ours.cfg").write_text(
        SAMPLES["lattice"].replace("J = 10; Ku1 = 1;", "")
        + 'quadruplets = { path = "input.cfg"; }; initial = { type = "file"; path = "state.ovf"; };'
    )
    wraps = "lattice.periodic=({0}, {0}, false)".format("true" if periodic else "false")
    ours_J = json.loads(spinpass("energy", tmp_path / "ours.cfg", "--json", "--set", wraps))["energy_J"]["total"]
    assert ours_J / 1.602176634e-22 == pytest.approx(spirit_meV, rel=1e-7)
