"""Tables on screen. Their columns have the names that they have in the downloads."""

from collections.abc import Callable
from itertools import islice
from typing import Any

import pandas as pd
import streamlit as st

from drawing.parts import note
from rpcore.export.columns import column_titled, rounded
from rpcore.figures.names import told_apart
from state import address, session

LONGEST_TABLE = 10_000
LONG_NAME, NAME_WIDTH = 30, 200  # signs, and the pixels that hold them
IN_VIEW = 8  # rows


def _width(names: pd.Index | pd.Series) -> int | None:
    """Long names are cut, so that the numbers beside them stay in view."""
    return NAME_WIDTH if any(len(str(n)) > LONG_NAME for n in islice(names, IN_VIEW)) else None


def draw_table(table: pd.DataFrame, on_click: Any = None, **options: Any) -> Any:
    """`on_click` and the result are as `st.dataframe`'s `on_select` and its result."""
    if len(table) > LONGEST_TABLE:
        note(f"The first {LONGEST_TABLE:,} of {len(table):,} rows are shown.")
    table, columns = table.head(LONGEST_TABLE).copy(), {}
    for name, values in table.items():
        explained = column_titled(name).help
        if pd.api.types.is_float_dtype(values):
            table[name], pattern = rounded(values)
            columns[name] = st.column_config.NumberColumn(format=pattern, help=explained)
        else:
            width = None if column_titled(name).is_prose else _width(values)
            columns[name] = st.column_config.Column(width=width, help=explained)
        if name in ("first", "second"):  # of a pair of variables
            table[name] = told_apart(values, LONG_NAME)
    columns["_index"] = st.column_config.Column(width=_width(table.index))
    if table.index.inferred_type == "string":
        table.index = pd.Index(told_apart(table.index, LONG_NAME), name=table.index.name)
    if on_click:  # Streamlit reports no click on an index cell
        title = f"{str(table.index.name).capitalize()} "  # the space keeps it from any other's name
        table.insert(0, title, table.index.astype(str))
        columns[title] = st.column_config.Column(width=_width(table.index), pinned=True)
        options |= {"on_select": on_click, "selection_mode": "single-cell", "hide_index": True}
    if len(table) < 9:
        options.pop("height", None)
    return st.dataframe(table, column_config=columns, placeholder="", **options)


def clicked_row(event: Any) -> int | None:
    return next((row for row, _ in event["selection"]["cells"]), None)


def _variable_of(point: dict[str, Any]) -> dict[str, Any]:
    name = point.get("customdata")
    return {"variable": name["0" if isinstance(name, dict) else 0]} if name else {}


def clickable(key: str, changes: Callable[[dict], dict] = _variable_of) -> dict[str, Any]:
    """Return the keywords of `chart` that let a click on a point or a bar set controls.

    `changes` gives them for the point. By default, the click chooses the point's variable.
    """

    def clicked() -> None:
        for point in session.widget(key)["selection"]["points"][:1]:
            address.write(changes(point))

    return {"key": key, "on_select": clicked, "selection_mode": "points"}


def chosen_variable(names: pd.Index) -> Any:
    """The one of these that was clicked, or else the first."""
    by_name = dict(zip(map(str, names), names, strict=True))
    return by_name.get((address.read("variable") or [""])[-1], names[0])
