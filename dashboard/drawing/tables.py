"""Tables on screen. Their columns have the names that they have in the downloads."""

from typing import Any

import pandas as pd
import streamlit as st

from drawing.parts import note
from rpcore.export.findings import HELP, RATES, SHARES, TITLES, titled
from rpcore.figures.names import told_apart
from state import address, session

MOST_ROWS = 10_000
LONG_NAME, NAME_WIDTH = 30, 220  # signs, and the pixels that hold them
FULL_NAME_WIDTH = 170
IN_VIEW = 8  # rows


def _width(names: pd.Index, width: int = NAME_WIDTH) -> int | None:
    """Long names are cut, so that the numbers beside them stay in view."""
    return width if any(len(str(name)) > LONG_NAME for name in names[:IN_VIEW]) else None


def draw_table(table: pd.DataFrame, on_click: Any = None, **options: Any) -> Any:
    """`on_click` and the result are as `st.dataframe`'s `on_select` and its result."""
    helps = {TITLES[name]: text for name, text in HELP.items() if name in TITLES}
    if len(table) > MOST_ROWS:
        note(f"The first {MOST_ROWS:,} of {len(table):,} rows are shown.")
    table, columns = table.head(MOST_ROWS).copy(), {}
    for name, kind in table.dtypes.items():
        style: dict[str, Any] = {"help": helps.get(name)}
        if name in SHARES or name in RATES:
            # Rounded here, as the sentences are. Streamlit's percent format would cut digits off.
            digits = int(name in RATES)
            table[name] = [round(100 * float(share), digits) for share in table[name]]
            columns[name] = st.column_config.NumberColumn(format=f"%.{digits}f%%", **style)
        elif pd.api.types.is_float_dtype(kind):
            pattern = "%.3f" if str(name).startswith(("vote share", "threshold")) else "%.3g"
            if table[name].abs().max() >= 1000:  # whole, as in the report, and not 1580 for 1584
                table[name] = [
                    float(f"{v:.{'0f' if abs(v) >= 1000 else '3g'}}") for v in table[name]
                ]
                pattern = "%.15g"
            columns[name] = st.column_config.NumberColumn(format=pattern, **style)
        elif name in ("first", "second"):  # of a pair of variables
            columns[name] = st.column_config.Column(width=_width(pd.Index(table[name])))
            table[name] = told_apart(table[name], LONG_NAME)
        else:
            is_full_name = name == TITLES["full_name"]
            width = _width(pd.Index(table[name]), FULL_NAME_WIDTH) if is_full_name else None
            columns[name] = st.column_config.Column(width=width, **style)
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


def shows_variable(key: str) -> dict[str, Any]:
    """The keywords of `chart` that make a click on a point or a bar choose its variable."""

    def show() -> None:
        for point in session.widget(key)["selection"]["points"][:1]:
            if name := point.get("customdata"):
                address.write({"variable": name["0" if isinstance(name, dict) else 0]})

    return {"key": key, "on_select": show, "selection_mode": "points"}


def chosen_variable(names: pd.Index) -> Any:
    """The one of these that was clicked, or else the first."""
    by_name = dict(zip(map(str, names), names, strict=True))
    return by_name.get((address.read("variable") or [""])[-1], names[0])


def draw_list(ranking: pd.DataFrame, **options: Any) -> None:
    shown = titled(ranking)
    shown.attrs = {}
    draw_table(shown, **options)
