"""The figures that a report states, each as a name and a value in plain text."""

from ..rates import THEORIES, Rate, duration
from ..record import Answer, Record
from ..result import Result
from ..trajectory import SETTINGS, Dynamics
from .style import JOULES, Choices

Fact = tuple[str, str]


def _framed(answer: Answer, figures: list[Fact]) -> list[Fact]:
    """The status before the figures, and the warnings and the cost after them."""
    return [
        ("Status", answer.status.replace("_", " ")),
        *([] if answer.converged else [("Why", answer.explanation)]),
        *figures,
        *(("Warning", warning) for warning in answer.warnings),
        ("Computed by", f"spinpass {answer.version} on {answer.device}, in {answer.cost.seconds:.3g} s"),
    ]


def _doubt(answer: Answer) -> str:
    return "" if answer.converged else " (not to be trusted)"


def of_result(result: Result, choices: Choices) -> list[Fact]:
    def energy(joules: float) -> str:
        scales = {"J": 1.0, "eV": JOULES["eV"], choices.unit: choices.joules_per_unit(result)}
        return " = ".join(f"{joules / scale:.6g} {unit}" for unit, scale in scales.items())

    facts = []
    if result.get("barrier"):
        for way in ("forward", "backward"):
            facts.append((f"Barrier {way}", energy(result["barrier"][f"{way}_J"]) + _doubt(result)))
    if estimate := result.get("current_estimate"):
        for way in ("forward", "backward"):
            if figures := estimate.get(way):
                facts.append((f"Estimate: work of the current, {way}", energy(figures.work_J) + _doubt(result)))
                less = energy(figures.barrier_less_work_J) + _doubt(result)
                facts.append((f"Estimate: barrier less work, {way}", less))
        facts.append(("The estimate holds", estimate.holds))
    if "searches" in result:
        facts.append(("Searches", str(result.searches)))
    for number, saddle in enumerate(result.get("saddles") or []):
        height = energy(saddle.energy_above_initial_J)
        if "beyond" in saddle:
            facts.append((f"Saddle {number}", f"{height}, found by {saddle.found} of the searches"))
            facts.append((f"Beyond {number}", energy(saddle.beyond.energy_above_initial_J)))
        else:
            facts.append((f"Saddle at image {saddle.image}", height))
    if "energy_J" in result:
        facts.append(("Energy", energy(result.energy_J.total)))
    for name, key, unit in (("Eigenvalues", "eigenvalues_T", "T"), ("Frequencies", "frequencies_Hz", "Hz")):
        if result.get(key):
            facts.append((name, f"{', '.join(f'{value:.6g}' for value in result[key])} {unit}"))
    return _framed(result, facts)


def of_dynamics(result: Dynamics) -> list[Fact]:
    shared = [key for key in SETTINGS if key not in result.varied]
    facts = [("Every case" if result.varied else "Settings", case.label(shared)) for case in result.cases[:1] if shared]
    facts += [("Repeats", str(result.repeats)), *result.summary()]
    return _framed(result, [*facts, ("Steps", f"{result.cost.steps}, and {result.cost.rejected_steps} rejected")])


def _of_crossing(rate: Rate, way: str, crossing: Record) -> list[Fact]:
    facts = [(f"Barrier {way}", f"{crossing.stability_factor:.5g} kT")]
    for theory, name in THEORIES.items():
        figures, text = crossing[theory], "no rate"
        if figures:
            prefactor = f", prefactor {figures.prefactor_Hz:.4g} Hz" if figures.prefactor_Hz else ""
            error = f", standard error {100 * crossing.statistical_error:.2g}%" if crossing.statistical_error else ""
            text = f"lifetime {duration(figures.log10_lifetime_s)}{prefactor}{error}{_doubt(rate)}"
        facts.append((f"{way.capitalize()}, {name}", text))
    return facts


def of_rate(rate: Rate) -> list[Fact]:
    facts = [("Temperature", f"{rate.temperature_K:g} K")]
    if retention := rate["retention"]:
        basis = THEORIES[retention.theory] + (f", all {len(rate.steps)} steps combined" if len(rate.steps) > 1 else "")
        facts.append(("Retention time", f"{duration(retention.log10_lifetime_s)} ({basis}){_doubt(rate)}"))
    for way, crossing in (("forward", rate), ("backward", rate["backward"])):
        facts += _of_crossing(rate, way, crossing) if crossing else []
    for point in rate.points:
        if point.zero_modes:
            kinds = ", ".join(mode.kind.replace("_", " ") for mode in point.zero_modes)
            facts.append((f"Zero modes at image {point.image}", kinds))
    return _framed(rate, [*facts, ("Equivalent saddles", f"{rate.multiplicity:g}"), ("Determinants", rate.method)])
