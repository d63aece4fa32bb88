"""Sampling against exact values, plain dynamics and harmonic lifetimes. README.md describes the parts."""

import argparse
import csv
import json
import math
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor, as_completed
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from solver import parse_with_program

BOLTZMANN = 1.380649e-23
WAITED_S = 1e-8  # for a passage in plain dynamics
UP_TO_DOWN = """temperature = 300;
initial = { type = "uniform"; m = (0, 0, 1); };
final = { type = "uniform"; m = (0, 0, -1); };
"""


def spin(size_m: tuple[float, ...], anisotropy: float, more: str) -> str:
    return f"""mesh = {{ cells = (1, 1, 1); cell_size = {size_m}; }};
material = {{ Ms = 1e6; Ku1 = {anisotropy}; alpha = 0.01; }};
via = ({{ type = "uniform"; m = (1, 0, 0); }});
{UP_TO_DOWN}{more}"""


def current(density: float, start_s: float = 0) -> str:
    return (
        f"current = {{ slonczewski = {{ J = {-density}; p = (0, 0, 1); pulses = ({{ start = {start_s}; }}); }}; }};\n"
    )


# Each with its command, its duration (which a rate ignores), and the answer of the Fokker-Planck equation.
EXACT = {
    "20 kT at 0.3 Jc": (
        "rate",
        spin((1e-8, 1e-8, 3.3135576e-9), 2.5e5, "demag = false;" + current(1.51025406e10)),
        1e-9,
        70660.57,
    ),
    "biaxial": ("rate", spin((1.0347882e-8, 2.5869705e-9, 1.0347882e-8), 299047.456, ""), 1e-9, 24.608059),
    "write at 3 Jc": (
        "dynamics",
        spin((1e-8, 1e-8, 9.9406728e-9), 2.5e5, "demag = false;" + current(4.53076218e11, 5e-9)),
        8.24589e-9,
        1e-3,
    ),
}


def disc(cell_nm: float, anisotropy: float, alpha: float) -> str:
    """A perpendicular free layer. With Ku1 = 1.04 MJ/m^3 its barrier is about 60 kT."""
    cells = round(32 / cell_nm)
    return f"""mesh = {{ cells = ({cells}, {cells}, 1); cell_size = ({32e-9 / cells}, {32e-9 / cells}, 1.2e-9); }};
geometry = {{ shape = "cylinder"; size = (32e-9, 32e-9, 1.2e-9); }};
material = {{ Ms = 1.2e6; A = 15e-12; Ku1 = {anisotropy}; alpha = {alpha}; }};
{UP_TO_DOWN}"""


SKYRMION = """lattice = { type = "square"; constant = 3e-10; cells = (12, 12, 1); periodic = (true, true, false); };
material = { mu_s = 2; J = (10); D_interfacial = 5; alpha = 1; };
demag = false;
field = (0, 0, 16);
initial = { type = "skyrmion"; radius = 7e-10; core = -1; };
final = { type = "uniform"; m = (0, 0, 1); };
"""


class Answer(NamedTuple):
    report: Any
    folder: Path
    seconds: float

    @property
    def sampled(self) -> "Figure":
        if "error_rate" in self.report:
            return Figure(self.report["error_rate"]["probability"], self.report["error_rate"]["error"])
        return Figure(self.report["sampling"]["rate_Hz"], self.report["sampling"]["error_Hz"])


class Figure(NamedTuple):
    value: float
    error: float

    def __str__(self) -> str:
        return f"{self.value:.3g} +- {self.error:.2g}"


Verdict = tuple[bool, str]


class Bench:
    """All checks go on at once, and their commands share the cores."""

    def __init__(self, options: argparse.Namespace, flags: list[str], folder: Path, pool: ThreadPoolExecutor) -> None:
        self.options, self.flags, self.folder, self.pool = options, flags, folder, pool

    def call(self, command: str, config: str, *words: str) -> Answer:
        folder = Path(tempfile.mkdtemp(dir=self.folder))
        (folder / "case.cfg").write_text(config)
        line = [str(self.options.spinpass.resolve()), command, "case.cfg", "--json", *words, *self.flags]
        start = time.perf_counter()
        with (folder / "log").open("w") as log:
            done = subprocess.run(line, cwd=folder, stdout=subprocess.PIPE, stderr=log, text=True, check=False)
        if done.returncode:
            raise RuntimeError(f"spinpass {command}: {(folder / 'log').read_text()[-600:]}")
        return Answer(json.loads(done.stdout), folder / "case.out", time.perf_counter() - start)

    def start(self, command: str, config: str, *words: str) -> Future[Answer]:
        return self.pool.submit(self.call, command, config, *words)


def seeded(bench: Bench, name: str, seed: int, step_s: float | None) -> Future[Answer]:
    command, config, duration_s, _ = EXACT[name]
    step = f"time_step = {step_s};" if step_s else ""
    config += f"dynamics = {{ duration = {duration_s}; temperature = 300; seed = {seed}; rows = 20; {step}"
    config += "error_rate = { above = 0; }; };"
    words = ["--method", "sampling", "--seed", str(seed)] if command == "rate" else []
    return bench.start(command, config, "--error", "0.15", *words)


def seeds(name: str, halved: bool, bench: Bench) -> Verdict:
    step_s = None
    if halved:
        report = seeded(bench, name, 0, None).result().report
        step_s = (report.get("error_rate") or report["sampling"])["time_step_s"] / 2
    futures = [seeded(bench, name, seed, step_s) for seed in range(1, bench.options.seeds + 1)]
    found, exact = [future.result().sampled for future in futures], EXACT[name][3]
    spread = math.sqrt(sum(((value - exact) / error) ** 2 for value, error in found) / len(found))
    values, errors = zip(*found, strict=True)
    mean = Figure(sum(values) / len(found) / exact, math.hypot(*errors) / len(found) / exact)
    return 0.7 <= spread <= 1.4, f"{spread:.2f} stated errors; the mean is {mean} of the exact value"


def replicas(answers: list[Answer], column: str) -> list[str]:
    tables = (csv.DictReader((answer.folder / "replicas.csv").read_text().splitlines()) for answer in answers)
    return [row[column] for table in tables for row in table]


def counted_rate(answers: list[Answer]) -> Figure:
    times = replicas(answers, "passage_s")
    passed = sum(map(bool, times))
    rate = passed / sum(float(time_s or WAITED_S) for time_s in times)
    return Figure(rate, rate / math.sqrt(max(passed, 1)))


def counted_errors(side: int, answers: list[Answer]) -> Figure:
    erring = [side * float(mz) > 0 for mz in replicas(answers, "mz")]
    part = sum(erring) / len(erring)
    return Figure(part, math.sqrt(part * (1 - part) / len(erring)))


def heated(config: str, duration_s: float, more: str) -> str:
    return config + f"dynamics = {{ duration = {duration_s}; temperature = 300; rows = 1; snapshots = 0; {more} }};"


def against_plain(
    bench: Bench, sampling: Future[Answer], config: Callable[[str], str], count: Callable[[list[Answer]], Figure]
) -> Verdict:
    futures = [bench.start("dynamics", config(f"seed = {seed + 1};")) for seed in range(bench.options.plain_parts)]
    answer, answers = sampling.result(), [future.result() for future in futures]
    found, counted = answer.sampled, count(answers)
    apart = abs(found.value - counted.value) / math.hypot(found.error, counted.error)
    cost = f"{answer.seconds:.0f} s and {sum(each.seconds for each in answers):.0f} s"
    return apart < 3, f"sampled {found}, counted {counted}, {apart:.1f} errors apart; {cost}"


def plain_rate(anisotropy: float, drive: str, bench: Bench) -> Verdict:
    config = disc(bench.options.plain_cell, anisotropy, 0.5) + drive
    sampling = bench.start("rate", config, "--method", "sampling", "--constants", "cell", "--error", "0.15")
    more = "repeats = 24; passage = { below = -0.6; };"
    return against_plain(bench, sampling, lambda seed: heated(config, WAITED_S, seed + more), counted_rate)


def plain_errors(anisotropy: float, drive: str, duration_s: float, side: int, bench: Bench) -> Verdict:
    config = partial(heated, disc(bench.options.plain_cell, anisotropy, 0.5) + drive, duration_s)
    asked = f"error_rate = {{ {'above' if side > 0 else 'below'} = 0; }};"
    sampling = bench.start("dynamics", config(asked), "--error", "0.3")
    return against_plain(bench, sampling, lambda seed: config(seed + "repeats = 250;"), partial(counted_errors, side))


def against_harmonic(config: str, bench: Bench) -> Verdict:
    def both() -> tuple[float, Answer, Answer]:
        kelvin = bench.call("run", config).report["barrier"]["forward_J"] / (40 * BOLTZMANN)
        rate = partial(bench.call, "rate", config, "--temperature", str(kelvin), "--constants", "cell")
        return kelvin, rate(), rate("--method", "sampling", "--error", "0.3")

    kelvin, harmonic, answer = bench.pool.submit(both).result()
    rate = harmonic.report["retention"]["rate_Hz"]
    text = f"at {kelvin:.0f} K, sampled {answer.sampled} Hz in {answer.seconds:.0f} s, harmonic {rate:.3g} Hz"
    return 1 / 3 < answer.sampled.value / rate < 3, text


def write(bench: Bench) -> Verdict:
    """Three times the critical current, after the bit has warmed up for over twice its energy's relaxation time."""
    start_s, options = 1.5e-9, bench.options
    config = disc(options.cell, 1.04e6, 0.01) + current(5.6e10, start_s)
    config += f"dynamics = {{ duration = {start_s + options.pulse * 1e-9}; temperature = 300; rows = 100;"
    answer = bench.start("dynamics", config + "error_rate = { above = 0; }; };", "--error", "0.3").result()
    found, seconds = answer.sampled, answer.seconds
    text = f"{found} after {options.pulse:g} ns, from {answer.report['error_rate']['runs']} runs in {seconds:.0f} s"
    return found.value < 1e-9 + found.error and found.error <= 0.3 * found.value and seconds < 300, text


# In `plain` the barriers are low and the damping strong, so that events can be counted.
PARTS: dict[str, dict[str, Callable[[Bench], Verdict]]] = {
    "write": {"write error": write},
    "disc": {"disc at 40 kT": lambda bench: against_harmonic(disc(bench.options.cell, 9.5e5, 0.5), bench)},
    "skyrmion": {"skyrmion at 40 kT": partial(against_harmonic, SKYRMION)},
    "plain": {
        "disc, rate without current": partial(plain_rate, 8.05e5, ""),
        "disc, rate under current": partial(plain_rate, 8.4e5, current(1e11)),
        "disc, reversal without current": partial(plain_errors, 8.05e5, "", 7e-10, -1),
        "disc, write error": partial(plain_errors, 8.4e5, current(1.3e12, 1e-10), 1.9e-10, 1),
    },
    "seeds": {
        f"{name}, {'half the' if halved else 'its own'} time step": partial(seeds, name, halved)
        for halved in (False, True)
        for name in EXACT
    },
}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("--parts", default=",".join(PARTS), help="some of %(default)s")
    add("--jobs", type=int, default=len(os.sched_getaffinity(0)), help="commands at a time")
    add("--keep", type=Path, metavar="DIR", help="keep the configs, logs and results here")
    add("--cell", type=float, default=2, metavar="NM", help="of the disc in write and disc (default: 2)")
    add("--pulse", type=float, default=4.7, metavar="NS", help="its length in write (default: %(default)s)")
    add("--plain-cell", type=float, default=4, metavar="NM", help="of the disc in plain (default: 4)")
    add("--plain-parts", type=int, default=16, metavar="N", help="plain dynamics for each count (default: 16)")
    add("--seeds", type=int, default=30, metavar="N", help="of each exact case (default: 30)")
    options, flags = parse_with_program(parser)
    asked = options.parts.split(",")
    if not set(asked) <= set(PARTS):
        parser.error(f"--parts: choose from {', '.join(PARTS)}")
    flags += [] if "--threads" in flags else ["--threads", "1"]
    failed = 0
    with tempfile.TemporaryDirectory() as scratch, ThreadPoolExecutor(options.jobs) as pool:
        folder = options.keep or Path(scratch)
        folder.mkdir(parents=True, exist_ok=True)
        bench = Bench(options, flags, folder, pool)
        checks = {name: check for part in asked for name, check in PARTS[part].items()}
        with ThreadPoolExecutor(len(checks)) as judges:
            names = {judges.submit(check, bench): name for name, check in checks.items()}
            for future in as_completed(names):
                holds, text = (False, str(future.exception())) if future.exception() else future.result()
                failed += not holds
                print(f"{'ok  ' if holds else 'FAIL'}  {names[future]}: {text}", flush=True)
    return int(failed > 0)


if __name__ == "__main__":
    sys.exit(main())
