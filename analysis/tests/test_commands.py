"""The commands as Python functions. The grain's barrier is Stoner and Wohlfarth's, Ku1 V (1 - B / B_K)^2."""

import os
import re
import subprocess
import sys
from pathlib import Path
from typing import Any

import numpy as np
import pytest
from common import ENVIRONMENT, ROOT, press_ctrl_c

import spinpass
import spinpass.job
import spinpass.ovf

UP = np.broadcast_to([0, 0, 1], (4, 3, 2, 3))
GRAIN = {
    "mesh": {"cells": np.array([4, 3, 2]), "cell_size": ("1 nm", 1e-9, np.float64(1e-9))},
    "material": {"Ms": 1_280_000, "A": "7.7 pJ/m", "Ku1": 4.3e6},
    "demag": np.False_,
    "temperature": None,
    "initial": UP,
    "final": -UP,
}
BARRIER_J = 4.3e6 * 24e-27

pytestmark = pytest.mark.filterwarnings("error::spinpass.SpinpassWarning")


@pytest.fixture(autouse=True)
def _work_in_scratch(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.chdir(tmp_path)


def test_a_dict_with_arrays_runs_and_its_folder_reruns() -> None:
    result = spinpass.run({**GRAIN, "via": [np.roll(UP, 1, axis=-1)]})
    assert result.folder == Path("spinpass.out").absolute()
    assert result.barrier.forward_J / BARRIER_J == pytest.approx(1, abs=1e-6)
    np.testing.assert_allclose(result.saddle, np.roll(UP, 1, axis=-1), atol=1e-5)
    assert spinpass.run(result.folder / "config.cfg", "again").barrier == result.barrier


def test_a_file_runs_with_overrides() -> None:
    overrides = {"field[2]": "0 mT", "path.images": 9, "path.adaptive": False, "path.optimizer": "auto"}
    result = spinpass.run(ROOT / "configs/hard_grain.cfg", set=overrides, threads=1, precision="double")
    assert (result.folder.name, len(result.images), result.precision) == ("hard_grain.out", 9, "double")
    assert result.barrier.forward_J / (4.3e6 * 64e-27) == pytest.approx(1, abs=1e-6)


def test_a_result_is_a_first_guess() -> None:
    first = spinpass.run(GRAIN, "first")
    for name, guess in {"object": first, "relative": "first"}.items():
        second = spinpass.run({**GRAIN, "path": {"from": guess}}, name)
        assert second.barrier.forward_J / BARRIER_J == pytest.approx(1, abs=1e-6)


def test_arrays_are_indexed_by_x_y_z() -> None:
    """Only the cells at the lowest x and the highest y are magnetic, and only they point up."""
    corner = {"shape": "box", "size": (1e-9, 1e-9, 2e-9), "center": (-1.5e-9, 1e-9, 0)}
    state = -UP
    state[0, 2] = (0, 0, 5)
    assert spinpass.energy({**GRAIN, "geometry": corner}, state).m == pytest.approx([0, 0, 1])
    relaxed = spinpass.relax({**GRAIN, "geometry": corner, "initial": state})
    np.testing.assert_allclose(relaxed.state, np.maximum(state, 0) / 5, atol=1e-9)
    np.testing.assert_allclose(relaxed.positions[0, 2, 0], (-1.5e-9, 1e-9, -0.5e-9))


def test_arrays_serve_as_files_and_in_overlays() -> None:
    for state in {"type": "file", "path": -UP[:2, :2, 0], "resample": True}, {"type": "overlay", "states": [UP, -UP]}:
        assert spinpass.energy(GRAIN, set={"initial": state}).m == pytest.approx([0, 0, -1])


def test_arrays_reach_the_disk_only_as_a_results_inputs(monkeypatch: pytest.MonkeyPatch) -> None:
    scratch, seen, call = Path("scratch").absolute(), set(), spinpass.job.call

    def look_and_call(*arguments: object) -> object:
        seen.update(file.name for file in scratch.rglob("*") if file.is_file())
        return call(*arguments)

    scratch.mkdir()
    monkeypatch.setattr("tempfile.tempdir", str(scratch))
    monkeypatch.setattr(spinpass.job, "call", look_and_call)
    tilted = UP + np.random.default_rng(0).normal(0, 0.01, UP.shape)
    result = spinpass.run(GRAIN, set={"initial": tilted})
    assert spinpass.energy(GRAIN, -UP).m[2] == -1
    assert seen == {"spinpass.cfg"}
    spinpass.ovf.write(Path("expected.ovf"), tilted)
    assert (result.folder / "inputs/initial.ovf").read_bytes() == Path("expected.ovf").read_bytes()


def test_check_energy_and_bench() -> None:
    assert spinpass.check(GRAIN).sample.cells == [4, 3, 2]
    assert spinpass.energy(GRAIN, field="b.ovf").energy_J.anisotropy / BARRIER_J == pytest.approx(-1)
    np.testing.assert_allclose(spinpass.ovf.read(Path("b.ovf")), UP * 2 * 4.3e6 / 1.28e6, atol=1e-9)
    assert spinpass.bench(GRAIN).ms_per_iteration > 0


def test_an_example_is_written_run_and_exported() -> None:
    assert "Nd2Fe14B" in spinpass.examples()["hard_grain"]
    config = spinpass.new("hard_grain", "mine.cfg")
    assert config.read_text() == (ROOT / "configs/hard_grain.cfg").read_text()
    result = spinpass.run(config)
    assert spinpass.export(result).read_text().count("<DataSet") == len(result.images)
    assert spinpass.export("mine.out", "ovf").read_bytes().count(b"Begin: Segment") == len(result.images)
    with pytest.raises(spinpass.BadInput, match="did you mean 'hard_grain'"):
        spinpass.new("hard_gain")


@pytest.mark.parametrize("name", ['a"; demag = true; x="', "back\\slash\\", "é # /* 100%s"])
def test_text_stays_text(name: str) -> None:
    spinpass.relax(GRAIN, name, set={"initial": -UP})
    file = f"{name}/state.ovf"
    assert spinpass.energy({**GRAIN, "initial": {"type": "file", "path": file}}).m[2] == -1
    assert spinpass.energy(GRAIN, set={"initial": {"type": "file", "path": Path(file)}}).m[2] == -1


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"temprature": 300}, "^temprature.*temperature"),
        ({"field": (0, 0, float("nan"))}, r"^field\[2\]: nan is not a finite number"),
        ({"field": {0, 1, 2}}, "^field: "),
        ({"temperature": "300\nK"}, "^temperature: .*line break"),
        ({"demag = true; temperature": 1}, "is no key"),
        ({"initial": UP.reshape(-1, 3)}, r"^initial: .*\(nx, ny, nz, 3\).*\(24, 3\)"),
        ({"initial": UP * 1j}, "^initial: .*complex"),
        ({"final": UP.transpose(2, 1, 0, 3)}, "^final.*2 x 3 x 4 nodes.*4 x 3 x 2"),
        ({"final": UP * np.nan}, "^final.*(finite|NaN)"),
        ({"via": UP}, "^via: give a list"),
    ],
)
def test_bad_input_names_the_key_and_creates_nothing(change: dict[str, Any], message: str) -> None:
    with pytest.raises(spinpass.BadInput, match=message):
        spinpass.run({**GRAIN, **change})
    assert not os.listdir()


def test_bad_options_raise() -> None:
    with pytest.raises(TypeError, match="no keyword 'resume'; it takes output, force, set, backend"):
        spinpass.relax(GRAIN, resume=True)
    with pytest.raises(spinpass.BadInput, match=r"auto\|cuda\|cpu"):
        spinpass.run(GRAIN, backend="gpu")
    with pytest.raises(spinpass.BadInput, match=r"absent\.cfg"):
        spinpass.check("absent.cfg")
    with pytest.raises(spinpass.BadInput, match="takes a dict"):
        spinpass.check(GRAIN, set=["path.images=8"])
    with pytest.raises(spinpass.BadInput, match="state takes a file or an array"):
        spinpass.energy(GRAIN, {"type": "uniform", "m": (0, 0, 1)})
    with pytest.raises(spinpass.BadInput, match="takes a file or a dict first, not this int"):
        spinpass.check(3)
    with pytest.raises(spinpass.BadInput, match="export takes a name first, not this dict"):
        spinpass.export(GRAIN)


def test_single_precision_numbers_are_taken_as_written() -> None:
    sample = spinpass.check(GRAIN, set={"mesh.cell_size": np.float32([1e-9, 0.7e-9, 0.3e-9])}).sample
    assert sample.cell_size_m == [1e-9, 0.7e-9, 0.3e-9]


def test_results_are_replaced_only_by_force() -> None:
    first = spinpass.run(GRAIN)
    with pytest.raises(spinpass.BadInput, match="force"):
        spinpass.run(GRAIN)
    spinpass.run(GRAIN, force=True, set={"field[2]": -1})
    with pytest.raises(spinpass.BadInput, match="replaced"):
        first.images[0]


def test_no_answer_is_never_a_barrier() -> None:
    with pytest.raises(spinpass.NoAnswer) as failure:
        spinpass.run({**GRAIN, "final": UP})
    assert failure.value.result.reason == "same_ends"
    assert str(failure.value) == failure.value.result.explanation
    with pytest.raises(spinpass.NoAnswer, match="no_barrier"):
        _ = spinpass.load("spinpass.out").barrier


def test_warnings_point_at_the_caller() -> None:
    with pytest.warns(spinpass.SpinpassWarning, match="cell") as caught:
        spinpass.check(GRAIN, set={"mesh.cell_size[0]": "20 nm"}, quiet=True)
    assert caught[0].filename == __file__


def test_progress_is_shown_unless_quiet(capsys: pytest.CaptureFixture[str], monkeypatch: pytest.MonkeyPatch) -> None:
    spinpass.run(GRAIN, "quiet", quiet=True)
    assert capsys.readouterr() == ("", "")
    spinpass.run(GRAIN, "log")
    assert re.search(r"^ +[\d.]+ s .*force", capsys.readouterr().err, re.MULTILINE)
    monkeypatch.setitem(sys.modules, "ipykernel", sys)
    spinpass.run(GRAIN, "notebook")
    assert re.search(r"\r +[\d.]+ s .*force.*\n$", capsys.readouterr().err)


def test_ctrl_c_saves_a_run_that_resumes() -> None:
    config = str(ROOT / "configs/skyrmion_collapse.cfg")
    endless = {"path.optimizer": "vp", "path.tolerance": 1e-12, "path.max_iterations": 1_000_000}
    press_ctrl_c(f"spinpass.run({config!r}, 'out', set={endless})", "barrier")
    stopped = spinpass.load("out")
    assert stopped.status == "interrupted"
    limit = stopped.cost.iterations + 5
    with pytest.raises(spinpass.NoAnswer) as failure:
        spinpass.run(config, "out", set={**endless, "path.max_iterations": limit}, resume=True)
    assert (failure.value.result.reason, failure.value.result.cost.iterations) == ("iterations", limit)


def test_a_forced_run_without_an_answer_keeps_the_converged_one() -> None:
    barrier = spinpass.run(GRAIN, "out").barrier.forward_J
    with pytest.raises(spinpass.NoAnswer, match="earlier result stays") as failure:
        spinpass.run(GRAIN, "out", force=True, set={"final": UP})
    assert failure.value.result.status == "no_barrier"
    assert failure.value.result.folder.name == "attempt"
    assert spinpass.load("out").barrier.forward_J == barrier


def test_the_program_starts_without_numpy() -> None:
    script = "import sys, spinpass.native; assert 'numpy' not in sys.modules; spinpass.native.main()"
    printed = subprocess.check_output([sys.executable, "-c", script, "--version"], env=ENVIRONMENT, text=True)
    assert printed == f"spinpass {spinpass.version()}\n"


def test_the_manuals_example_prints_what_it_says() -> None:
    example = "".join(re.findall(r"```python\n(.*?)```", (ROOT / "docs/python.md").read_text(), re.DOTALL))
    printed = subprocess.check_output([sys.executable, "-c", example], env=ENVIRONMENT, text=True)
    assert printed.splitlines() == re.findall(r"print\(.*  # (.*)", example)


def test_check_lists_every_constant_of_a_shell() -> None:
    meV = {"D_d2d": 0.5, "three_site": 0.25, "four_site": -0.125}
    film = {
        "lattice": {"type": "hexagonal", "constant": 1e-9, "cells": (6, 6, 1)},
        "material": {"mu_s": 1, "J": (10,), **{key: (value,) for key, value in meV.items()}},
    }
    (shell,) = spinpass.check(film).sample.shells
    assert {key: shell[f"{key}_J"] / 1.602176634e-22 for key in meV} == pytest.approx(meV)
