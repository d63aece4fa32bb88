"""Runs spinpass-import on files that a test writes into the working directory."""

from pathlib import Path

import numpy as np
import pytest

import spinpass
from spinpass.importers.cli import main

MEV, MU_B = 1.602176634e-22, 9.2740100783e-24


class Importer:
    def __init__(self, capsys: pytest.CaptureFixture[str]) -> None:
        self.capsys = capsys

    def call(self, files: dict[str, str], *flags: object) -> tuple[int, str]:
        """The exit status and the messages for the first of the files."""
        for name, text in files.items():
            Path(name).write_text(text, encoding="utf-8")
        self.capsys.readouterr()
        status = main([*list(files)[:1], "-o", "out/model.cfg", "--force", *map(str, flags)])
        return status, self.capsys.readouterr().err

    def __call__(self, files: dict[str, str], *flags: object) -> str:
        """The config's text."""
        status, self.warnings = self.call(files, *flags)
        assert status == 0, self.warnings
        return Path("out/model.cfg").read_text(encoding="utf-8")

    def refusal(self, files: dict[str, str], *flags: object) -> str:
        status, message = self.call(files, *flags)
        assert status == 2 and not Path("out").exists()
        return message


@pytest.fixture
def importer(tmp_path: Path, monkeypatch: pytest.MonkeyPatch, capsys: pytest.CaptureFixture[str]) -> Importer:
    monkeypatch.chdir(tmp_path)
    return Importer(capsys)


def energy(state: object = None, **flags: object) -> spinpass.Record:
    return spinpass.energy("out/model.cfg", state, backend="cpu", quiet=True, **flags).energy_J


def random_spins(*shape: int) -> np.ndarray:
    m = np.random.default_rng(1).normal(size=(*shape, 3))
    return m / np.linalg.norm(m, axis=-1, keepdims=True)


def close(value: float, rel: float = 1e-9) -> object:
    return pytest.approx(value, rel=rel, abs=0)
