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
TRUSTED_ONLY = (*THEORIES, "backward", "retention", "combined")


def duration(log10_seconds: float) -> str:
    """A lifetime in words, even one beyond the range of a float."""
    if abs(log10_seconds) > 300:
        return f"10^{log10_seconds:.1f} s"
    seconds = math.pow(10, log10_seconds)
    return f"{seconds:.4g} s" + (f" = {seconds / SECONDS_A_YEAR:.3g} years" if seconds > SECONDS_A_YEAR else "")


class Rate(Answer):
    """The keys of rate.json are its attributes, and `rate[key]` is always the JSON's value.

    A theory that has no rate is None. `htst`, `langer`, `backward`, `retention` and `combined` raise NoAnswer unless
    they can be trusted.
    """

    def __getattr__(self, key: str) -> Any:  # noqa: ANN401
        if key in TRUSTED_ONLY and not self.converged:
            raise NoAnswer(f"there is no rate to trust ({self.status}): {self.explanation}", self)
        return super().__getattr__(key)

    @property
    def arrhenius(self) -> Record:
        """The lifetime over all steps against temperature: an array for each column, with NaN where there is none."""
        names = ["temperature_K", *(f"{theory}_log10_lifetime_s" for theory in THEORIES)]
        return Record({name: np.array([row[name] for row in self["arrhenius"]], dtype=float) for name in names})

    def __repr__(self) -> str:
        retention = self.get("retention") if self.converged else None
        lifetime = f", lifetime {duration(retention.log10_lifetime_s)} ({retention.theory})" if retention else ""
        return f"<spinpass.Rate at {self.get('temperature_K')} K: {self.get('status')}{lifetime}>"
