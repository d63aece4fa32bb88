"""What `rate` adds to a run: prefactors and lifetimes."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from .errors import NoAnswer
from .record import Answer, Record

RATE_FILE = "rate.json"
SECONDS_A_YEAR = 31_557_600
THEORIES = {"htst": "harmonic TST", "langer": "Langer"}
TRUSTED_ONLY = (*THEORIES, "backward", "retention", "retention_of_final", "combined")


def duration(log10_seconds: float, digits: int = 2) -> str:
    """A lifetime in words, even one beyond the range of a float."""
    if abs(log10_seconds) > 300:
        return f"10^{log10_seconds:.{digits - 1}f} s"
    seconds = math.pow(10, log10_seconds)
    years = f" = {seconds / SECONDS_A_YEAR:.{digits}g} years" if seconds > SECONDS_A_YEAR else ""
    return f"{seconds:.{digits}g} s{years}"


def describe(retention: Record) -> str:
    """A retention time with its range and its mechanism. A range of over a decade leaves one digit."""
    if "log10_range_s" not in retention:  # as release 0.1.0 stored it
        return f"{duration(retention.log10_lifetime_s)} ({THEORIES[retention.theory]})"
    low, high = retention.log10_range_s
    span = " to ".join(duration(end, 1).partition(" =")[0] for end in (low, high))
    if retention.theory == "sampling":
        return f"{duration(retention.log10_lifetime_s)} \u00b1 {retention.statistical_error:.0%} ({span}), by sampling"
    doubt = "" if retention.resolved else "; not resolved, so this lifetime is the mesh's"
    return f"{duration(retention.log10_lifetime_s, 1 if high - low > 1 else 2)} ({span}), by {retention.name}{doubt}"


class Rate(Answer):
    """The keys of rate.json are its attributes, and `rate[key]` is always the JSON's value.

    A theory that has no rate is None. `retention`, `retention_of_final`, `htst`, `langer`, `backward` and `combined`
    raise NoAnswer unless they can be trusted.
    """

    def __getattr__(self, key: str) -> Any:  # noqa: ANN401
        if key in TRUSTED_ONLY and not self.converged:
            raise NoAnswer(f"there is no rate to trust ({self.status}): {self.explanation}", self)
        return super().__getattr__(key)

    @property
    def arrhenius(self) -> Record:
        """Lifetimes against temperature: an array for each column, with NaN where there is none."""
        names = ["temperature_K", *(f"{line}_log10_lifetime_s" for line in ("retention", *THEORIES))]
        return Record({name: np.array([row.get(name) for row in self["arrhenius"]], dtype=float) for name in names})

    def __repr__(self) -> str:
        retention = self.get("retention") if self.converged else None
        lifetime = f", lifetime {describe(retention)}" if retention else ""
        return f"<spinpass.Rate at {self.get('temperature_K')} K: {self.get('status')}{lifetime}>"
