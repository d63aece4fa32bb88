"""`dynamics` and its pictures."""

import re
from pathlib import Path
from typing import Any

import numpy as np
import pytest
from common import GAMMA, RUNS, assert_fits_one_column, captions, grain, plot, press_ctrl_c, texts
from matplotlib.figure import Figure
from PIL import Image

import spinpass
from spinpass.monitor import Monitor
from spinpass.plot import motion
from spinpass.plot.snapshots import wheel
from spinpass.plot.style import Choices, journal

ALPHA, TILTED = 0.5, {"type": "uniform", "m": (0.6, 0, 0.8)}
FIELDS_T = np.linspace(1, 3, 9)
CURRENT = {"slonczewski": {"J": 1e12, "p": (0, 1, 0), "pulses": [{"start": 5e-12, "duration": 1e-11}]}}
BRIEF = {"duration": 2e-11, "rows": 20, "snapshots": 2}


def free_spin(**dynamics: object) -> dict[str, Any]:
    """In a field B along -z, artanh(m_z) falls at the rate alpha gamma B / (1 + alpha^2)."""
    return grain((1, 1, 1), material={"Ms": 1e6, "alpha": ALPHA}, initial=TILTED, dynamics=BRIEF | dynamics)


DYNAMICS = {
    "spin": free_spin(),
    "pulsed": free_spin(pulses=[{"field": (0.2, 0, 0), "start": 1e-11}]) | {"current": CURRENT},
    "fields": free_spin(field=[(0, 0, -field) for field in FIELDS_T], passage={"below": -0.5}),
    "hot": free_spin(temperature=(20, 50), repeats=40, passage={"below": -0.2}, snapshots=0),
}
for name in "solid", "stack", "hexagonal":
    material = RUNS[name]["material"] | {"alpha": ALPHA}
    DYNAMICS[name] = RUNS[name] | {"material": material, "initial": TILTED, "dynamics": BRIEF | {"duration": 1e-12}}


@pytest.fixture(scope="module")
def results(tmp_path_factory: pytest.TempPathFactory) -> dict[str, spinpass.Dynamics]:
    folder = tmp_path_factory.mktemp("dynamics")
    return {name: spinpass.dynamics(config, folder / name, threads=1) for name, config in DYNAMICS.items()}


def labels(figure: Figure) -> list[str]:
    return [axes.get_ylabel().partition("\n")[0] for axes in figure.axes if axes.get_ylabel()]


def legends(figure: Figure) -> list[str]:
    return [text.get_text() for legend in figure.legends for text in legend.get_texts()]


def test_a_spin_follows_the_closed_form(results: dict[str, spinpass.Dynamics]) -> None:
    result = spinpass.load(results["spin"])
    rows = result.rows
    mz = np.tanh(np.arctanh(0.8) - ALPHA * GAMMA / (1 + ALPHA**2) * rows.time_s)
    np.testing.assert_allclose(rows.mz, mz, atol=1e-5)
    np.testing.assert_allclose(result.snapshot_times_s, [0, 1e-11, 2e-11])
    np.testing.assert_allclose(np.asarray(result.snapshots)[:, 0, 0, 0, 2], mz[::10], atol=1e-5)
    np.testing.assert_array_equal(result.state, result.snapshots[-1])
    assert np.isnan(rows.zhang_li).all()
    assert repr(result).endswith(f"{mz[-1]:.4f}) at 2e-11 s>")
    with pytest.raises(spinpass.BadInput, match=r"without dynamics\.passage"):
        _ = result.passages


def test_each_case_has_its_rows_and_its_passage(results: dict[str, spinpass.Dynamics]) -> None:
    result = results["fields"]
    expected = (np.arctanh(0.8) + np.arctanh(0.5)) * (1 + ALPHA**2) / (ALPHA * GAMMA * FIELDS_T)
    expected[expected > 2e-11] = np.nan
    np.testing.assert_allclose(result.passages.mean_time_s, expected, rtol=5e-3)
    assert result.passages.passed.tolist() == [0] + [1] * 8
    assert result.varied == ["field_T"]
    for case, field in zip(result.cases, FIELDS_T, strict=True):
        assert set(case.rows.Bz_T) == {-field}
        assert case.rows.time_s[-1] == case.snapshot_times_s[-1] == case.time_s
        np.testing.assert_allclose(case.snapshots[-1].ravel(), case.m, atol=1e-6)
    assert repr(result.cases[8]).startswith("<case 8, B = (0, 0, -3) T: m = ")
    assert result._repr_html_().count("passage after") == 8

    figure = motion.passage(result, Choices())
    np.testing.assert_allclose(figure.axes[0].lines[0].get_xydata().T, [-FIELDS_T[::-1], 1e12 * expected[::-1]], 5e-3)
    assert (figure.axes[0].get_xlabel(), legends(figure)) == ("$B_z$ (T)", ["none passed in this time"])


def test_survival_agrees_with_the_table(results: dict[str, spinpass.Dynamics]) -> None:
    result = results["hot"]
    assert (len(result.replicas.case), len(result.snapshots)) == (80, 0)
    for case in result.cases:
        time, fraction = case.survival.values()
        assert 0 < case.passage.passed < 40
        np.testing.assert_allclose(40 * fraction[time.searchsorted(case.rows.time_s, "right") - 1], case.rows.running)
    figure = motion.passage(result, Choices())
    assert labels(figure) == ["Time to pass (ps)", "Fraction that has not passed"]
    assert {"case 0: 20 K", "case 1: 50 K", "not all passed; assumes an exponential law"} <= set(legends(figure))
    figure = motion.dynamics(result, Choices())
    assert (labels(figure), captions(figure)) == (["$m_x$", "$m_y$", "$m_z$"], ["last state"])


def test_only_what_varies_is_drawn(results: dict[str, spinpass.Dynamics]) -> None:
    figure = motion.dynamics(results["spin"], Choices("J"))
    assert (labels(figure), captions(figure)) == (["Mean $m$", "$E - E_0$"], ["0 ps", "10 ps", "20 ps"])
    np.testing.assert_allclose(figure.axes[1].lines[0].get_ydata() / 1e-21, results["spin"].rows.mz - 0.8, atol=1e-6)
    figure = motion.dynamics(results["pulsed"], Choices())
    assert labels(figure) == ["Mean $m$", "$E - E_0$", "Field", "Current"]
    assert [set(axes.lines[0].get_ydata()) for axes in figure.axes[2:4]] == [{0, 200}, {0, 1}]


def test_many_cases_are_thinned_or_chosen(results: dict[str, spinpass.Dynamics]) -> None:
    assert "7 of 9 cases are shown" in texts(motion.dynamics(results["fields"], Choices()))
    figure = motion.dynamics(results["fields"], Choices(cases=(8, 4), images=(1,)))
    assert legends(figure) == ["case 8: B = (0, 0, -3) T", "case 4: B = (0, 0, -2) T"]
    assert (texts(figure)[0], captions(figure)) == (legends(figure)[1], ["10 ps"])


@pytest.mark.parametrize("name", ["pulsed", "fields", "solid", "stack", "hexagonal"])
def test_every_kind_of_sample_fits_one_column(results: dict[str, spinpass.Dynamics], name: str) -> None:
    with journal():
        assert_fits_one_column(motion.dynamics(results[name], Choices(columns=1)))


def test_all_pictures_are_written(results: dict[str, spinpass.Dynamics], capsys: pytest.CaptureFixture[str]) -> None:
    folder = results["fields"].folder
    assert plot(folder, "--draw", "all", "--cases", "3", "--title", "<b>$x</b>") == 0
    written = [Path(line).stem for line in capsys.readouterr().out.splitlines()]
    assert written == ["dynamics", "passage", "terms", "slices", "animation", "report"]
    with Image.open(folder / "animation.gif") as animation:
        assert animation.n_frames == 3
    page = (folder / "report.html").read_text(encoding="utf-8")
    assert re.findall("<h2>(.*?)<", page) == ["In time", "Motion", "Passage", "Snapshots", "Energy by term", "Config"]
    assert 'alt="snapshot 1, 1e-11 s"' in page and "<th>Case 8: B = (0, 0, -3) T<td>" in page and "<b>" not in page


def test_an_animation_keeps_the_wheels_colours(results: dict[str, spinpass.Dynamics]) -> None:
    """The first state is uniform, so its colour is the commonest after the page's white."""
    assert plot(results["stack"].folder, "--draw", "animation") == 0
    with Image.open(results["stack"].folder / "animation.gif") as animation:
        *_, (_, colour), (_, page) = sorted(animation.convert("RGB").getcolors())
    assert page == (255, 255, 255)
    np.testing.assert_allclose(colour, 255 * wheel(np.array(TILTED["m"])), atol=2)


@pytest.mark.parametrize(
    ("name", "flags", "message"),
    [
        ("hot", "--draw animation", "two snapshots"),
        ("hot", "--draw terms", "needs energies"),
        ("hot", "--cases 2", "the cases 0 to 1"),
        ("spin", "--draw passage", "needs dynamics.passage"),
        ("spin", "--images 3", "the snapshots 0 to 2"),
        ("spin", "--unit kT", "without a temperature"),
    ],
)
def test_what_is_missing_is_named(
    results: dict[str, spinpass.Dynamics], capsys: pytest.CaptureFixture[str], name: str, flags: str, message: str
) -> None:
    assert plot(results[name].folder, *flags.split()) == 2
    assert message in capsys.readouterr().err


def test_ctrl_c_saves_a_dynamics_that_can_be_drawn_and_resumed(tmp_path: Path) -> None:
    config = free_spin(duration=3e-8, temperature=5, repeats=512, passage={"below": -1}, rows=1000, snapshots=0)
    press_ctrl_c(f"spinpass.dynamics({config!r}, {str(tmp_path)!r}, threads=1)", r"dynamics +\d+  time \S+ s$")
    stopped = spinpass.load(tmp_path)
    assert not len(stopped.replicas.case)
    with pytest.raises(spinpass.NoAnswer, match="interrupted"):
        _ = stopped.passages
    assert texts(motion.passage(stopped, Choices()))[0] == "Interrupted"
    assert plot(tmp_path) == 0
    so_far = stopped.rows.mz
    resumed = spinpass.dynamics(config, tmp_path, resume=True, checkpoint=100, threads=1)
    assert len(so_far) < len(resumed.rows.mz) == 1001
    np.testing.assert_array_equal(resumed.rows.mz[: len(so_far)], so_far)


def test_a_dynamics_that_never_began_has_a_report(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.setattr(Monitor, "on_progress", lambda *_: True)
    with pytest.raises(spinpass.NoAnswer) as failure:
        spinpass.dynamics(free_spin(relax_first=True), tmp_path, threads=1)
    assert failure.value.result.cases == []
    assert texts(motion.dynamics(failure.value.result, Choices())) == ["Interrupted before the motion began"]
    assert plot(tmp_path, "--draw", "all") == 0
