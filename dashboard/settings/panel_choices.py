"""The choices about the next study. The Panel page draws them, and `current` reads them unseen."""

from collections.abc import Iterable
from typing import Any

from rpcore.analysis import Analysis
from rpcore.panel.search import SIZES
from settings import controls
from settings.sources import Source
from state import address

LONGEST_MENU = 500
WIDTHS = 0.02, 0.05, 0.1, 0.15, 0.2, 0.3


def _names(
    label: str, key: str, default: Iterable[Any], known: Any, offered: Iterable[Any], show: bool
) -> tuple[Any, ...]:
    """Of the `known` columns, those that are chosen. Only the first few are offered."""
    wanted = address.read(key) or ()
    chosen = [*default, *(name for name in known if str(name) in wanted)] if wanted else default
    names = {str(name): name for name in (*list(offered)[:LONGEST_MENU], *chosen)}
    titles, usual = dict(zip(names, names, strict=True)), list(map(str, default))
    found = controls.several(label, titles, key, usual, show=show, placeholder="None")
    return tuple(names[name] for name in found)


def panel(
    source: Source, analysis: Analysis, offered: Iterable[Any] | None = None
) -> dict[str, Any]:
    """They are drawn if some variables are `offered`."""
    given, variables, show = source.defaults, analysis.plan.data.variables, offered is not None
    counts = *range(1, min(SIZES[-1], len(variables)) + 1), given.panel_size
    sizes = {0: "As few as do well"} | {count: str(count) for count in counts if count}
    size = controls.select(
        "Number of variables", sizes, "panel_size", given.panel_size, show=show, width=200
    )
    include = _names(
        "Always include", "panel_include", given.panel_include, variables, offered or (), show
    )
    return {"panel_size": (size and max(size, len(include))) or None, "panel_include": include}


def baseline(source: Source, show: bool = False) -> dict[str, Any]:
    data = source.data
    descriptions = data.samples.columns.drop([data.subject, data.label], errors="ignore")
    known = descriptions.append(data.X.columns)
    label, given = "Known without the variables (the baseline)", source.defaults.baseline
    return {"baseline": _names(label, "baseline", given, known, known if show else (), show)}


def interval_width(source: Source, show: bool = False) -> dict[str, Any]:
    given = source.defaults.interval_width
    widths = {width: f"{100 * width:g} points" for width in sorted({*WIDTHS, given})}
    label = "Width of the validation's interval"
    width = controls.select(label, widths, "interval_width", given, show=show, width=260)
    return {"interval_width": width}


def unseen(source: Source, analysis: Analysis) -> dict[str, Any]:
    return panel(source, analysis) | baseline(source) | interval_width(source)
