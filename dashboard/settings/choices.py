"""The choices about the data. The pages draw them, and `current` reads the same controls unseen.

Each function returns keywords of `Analysis`.
"""

from collections.abc import Mapping
from typing import Any

from drawing.parts import literal
from rpcore.analysis import Analysis
from rpcore.data.kinds import NORMALISE
from rpcore.roles.batches import batches_of
from rpcore.variables.table import ERROR_RATES
from settings import controls
from settings.sources import Source
from state import address, session

RULES = {
    "auto": "Balance, if a class is rare",
    "error": "Make the fewest mistakes",
    "balanced": "Count each class equally",
    "costs": "Give a cost",
    "sensitivity": "Reach a sensitivity",
    "threshold": "Use my threshold",
}
ERROR_RATE_LIMITS = 0.01, 0.05, 0.1, 0.2
NO_CLASS = "*"
MOST_ADJUSTABLE = 200  # variables; of more, only the categories are offered


def normalising(source: Source, show: bool = False) -> dict[str, Any]:
    given = source.defaults.normalise
    default = given if isinstance(given, str) else "auto" if given else "none"
    kind = controls.select("Kind of values", NORMALISE, "normalise", default, show=show, width=300)
    return {"normalise": kind}


def adjustable(source: Source) -> list[str]:
    data = source.data
    named = [name for name in source.defaults.for_plan.covariates(data).names if name in data.X]
    if data.roles:
        named += list(
            data.X if data.X.shape[1] <= MOST_ADJUSTABLE else data.X.select_dtypes("category")
        )
    return [*(name for name in data.samples if name not in (data.subject, data.label)), *named]


def adjusting(source: Source, going: tuple[str, ...] = (), show: bool = False) -> dict[str, Any]:
    """`going` are the columns that go with the class."""
    default = source.defaults.for_plan.covariates(source.data).names
    names = *default, *adjustable(source)
    titles = {name: name + " (goes with the class)" * (name in going) for name in names}
    chosen = controls.several(
        "Adjust for", titles, "adjust", default, show=show, placeholder="Nothing"
    )
    if chosen == default:
        return {"adjust_for": source.defaults.adjust_for}
    batches = batches_of(source.data)
    if set(batches) <= set(chosen):
        return {"adjust_for": tuple(name for name in chosen if name not in batches) or "auto"}
    return {"adjust_for": ("none", *chosen)}


def _classes(analysis: Analysis) -> dict[Any, str]:
    return {name: str(name) for name in analysis.class_counts.index.tolist()}


def _for_another_class(source: Source, analysis: Analysis) -> dict[str, object]:
    """The controls that weigh mistakes as `analysis` does, once another class is to be detected."""
    point, is_binary = working_point(source, analysis), len(analysis.class_counts) == 2
    if is_binary and point["threshold"] is not None:
        return {"cut": 1 - point["threshold"]}
    if is_binary and point["costs"]:
        return {"cost": 1 / _relative_cost(point["costs"], analysis)}
    rules = [rule for rule in ("costs", "sensitivity", "threshold") if point[rule] is not None]
    if not rules or analysis.positive is None:
        return {}
    session.store().messages.append(
        f"Weighing mistakes: '{RULES[rules[0]]}' was set for '{analysis.positive}', and no longer "
        "applies."
    )
    return {"rule": "auto", "cost": None, "sensitivity": None, "cut": None}


def _relative_cost(costs: Mapping[Any, float], analysis: Analysis) -> float:
    """Of missing the class to detect, against the other class if there is just one."""
    others = [costs.get(name, 1) for name in _classes(analysis) if name != analysis.positive]
    return float(costs.get(analysis.positive, 1) / (others[0] if len(others) == 1 else 1))


def positive(source: Source, analysis: Analysis, show: bool = False) -> dict[str, Any]:
    default = analysis.with_choices(positive=source.defaults.positive).positive
    options = _classes(analysis)
    if len(options) > 2:
        options = {NO_CLASS: "None in particular"} | options

    def also() -> dict[str, object]:
        before = analysis.with_choices(positive=None if chosen == NO_CLASS else chosen)
        return {**_for_another_class(source, before), "alpha": None}

    chosen: Any = controls.select(
        "Class to detect", options, "positive", default, show=show, also=also
    )
    if chosen == default:
        return {"positive": source.defaults.positive}
    return {"positive": None if chosen == NO_CLASS else chosen}


def working_point(source: Source, analysis: Analysis, show: bool = False) -> dict[str, Any]:
    """`analysis` must have its positive class already."""
    given, name = source.defaults, analysis.positive
    set_rules = [r for r in ("costs", "sensitivity", "threshold") if getattr(given, r) is not None]
    default = (*set_rules, {"auto": "auto", True: "balanced", False: "error"}[given.balance])[0]
    offered = list(RULES) if name is not None else ["auto", "error", "balanced"]
    offered += ["costs"] * (default == "costs")
    rule = controls.select(
        "Weighing mistakes", {r: RULES[r] for r in offered}, "rule", default, show=show
    )
    point: dict[str, Any] = dict.fromkeys(("costs", "sensitivity", "threshold"))
    point["balance"] = {"balanced": True, "error": False}.get(rule, "auto")
    style: dict[str, Any] = {"show": show, "format": "%g"}
    whose = literal(f"'{name}'")
    if rule == "costs" and name is not None:
        usual = _relative_cost(given.costs, analysis) if given.costs else 2.0
        label = f"Cost of missing {whose}, against 1"
        cost = controls.number(label, 0.001, 1000.0, "cost", usual, step=1.0, **style)
        others = given.costs if len(analysis.class_counts) > 2 else None
        point["costs"] = {**(others or {}), name: cost}
    if rule == "costs" and given.costs and address.read("cost") is None:
        point["costs"] = given.costs
    if rule == "sensitivity":
        usual = 0.9 if given.sensitivity is None else float(given.sensitivity)
        label = f"Share of {whose} to find"
        point[rule] = controls.number(label, 0.0, 1.0, "sensitivity", usual, step=0.05, **style)
    if rule == "threshold":
        point["balance"] = given.balance and "auto"  # adopting a threshold keeps the measure
        usual = 0.5 if given.threshold is None else float(given.threshold)
        label = f"Call {whose} from a vote share of"
        point[rule] = controls.number(label, 0.0, 1.0, "cut", usual, step=0.05, **style)
    return point


def listing(source: Source, analysis: Analysis, show: bool = False) -> dict[str, Any]:
    given, classes = source.defaults, _classes(analysis)
    rate = controls.select("Error rate", ERROR_RATES, "error_rate", given.error_rate, show=show)
    levels = {level: f"{100 * level:g}%" for level in sorted({*ERROR_RATE_LIMITS, given.level})}
    level = controls.select("At most", levels, "level", given.level, show=show)
    contrast: Any = given.contrast
    if len(classes) > 2:
        first, second = contrast if isinstance(contrast, list | tuple) else (contrast, None)
        options = {NO_CLASS: "All classes"} | classes
        first = controls.select("Compare", options, "contrast", first, show=show)
        contrast = None if first == NO_CLASS else first
        if contrast is not None:
            others = {NO_CLASS: "The rest"} | {c: t for c, t in classes.items() if c != first}
            second = controls.select("Against", others, "against", second, show=show)
            contrast = first if second == NO_CLASS else (first, second)
    return {"error_rate": rate, "level": level, "contrast": contrast}
