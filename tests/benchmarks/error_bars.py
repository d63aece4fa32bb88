"""Compares the prefactors from probes with the dense route's, over many seeds, in units of their stated errors.

Each folder is that of a run with a temperature, and its rate.json is replaced. Flags after `--` go to spinpass.
"""

import argparse
import json
import math
import subprocess
import sys
from pathlib import Path
from statistics import fmean

from solver import split_flags

HONEST = (0.7, 1.4)  # the root mean square of the deviations


def log_prefactor(program: Path, folder: Path, *flags: str) -> tuple[float, float]:
    """With its standard error."""
    command = [str(program.absolute()), "rate", str(folder), "--constants", "cell", "-q", "--json", *flags]
    report = json.loads(subprocess.run(command, capture_output=True, check=True).stdout)
    return math.log((report["langer"] or report["htst"])["prefactor_Hz"]), report["statistical_error"]


def main() -> int:
    own, flags = split_flags(sys.argv[1:])
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", type=Path)
    parser.add_argument("folders", type=Path, nargs="+", metavar="DIR")
    parser.add_argument("--seeds", type=int, default=30)
    arguments = parser.parse_args(own)
    honest = True
    for folder in arguments.folders:
        exact, _ = log_prefactor(arguments.program, folder, "--method", "dense", *flags)
        found = [
            log_prefactor(arguments.program, folder, "--method", "stochastic", "--seed", str(seed), *flags)
            for seed in range(arguments.seeds)
        ]
        deviates = [(value - exact) / error for value, error in found]
        rms = math.sqrt(fmean(deviate**2 for deviate in deviates))
        honest = honest and HONEST[0] <= rms <= HONEST[1]
        print(f"{folder}: errors of {fmean(e for _, e in found):.1%}, rms {rms:.2f}, mean {fmean(deviates):.2f}")
    return 0 if honest else 1


if __name__ == "__main__":
    sys.exit(main())
