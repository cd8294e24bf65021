"""Tables on screen. Their columns have the names that they have in the downloads."""

from collections.abc import Iterable
from typing import Any

import pandas as pd
import streamlit as st

from rpcore.export.findings import HELP, TITLES, titled

MOST_ROWS = 10_000
LONG_NAME = 28  # signs
IN_VIEW = 8  # rows
SHARES = {
    *(TITLES[name] for name in ("stability", "qc_spread", "projection_importance")),
    *("chosen in folds", "misclassified", "weight"),
}
RATES = {"error", "balanced error", "interval low", "interval high", "difference", "margin"}


def _width(names: Iterable[object]) -> int | None:
    """Long names are cut, so that the numbers beside them stay in view."""
    return 170 if any(len(str(name)) > LONG_NAME for name in names) else None


def draw_table(table: pd.DataFrame, **options: Any) -> None:
    helps = {TITLES[name]: text for name, text in HELP.items() if name in TITLES}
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
        else:
            width = _width(table[name].iloc[:IN_VIEW]) if name == TITLES["full_name"] else None
            columns[name] = st.column_config.Column(width=width, **style)
    columns["_index"] = st.column_config.Column(width=_width(table.index[:IN_VIEW]))
    if len(table) < 9:
        options.pop("height", None)
    st.dataframe(table, column_config=columns, placeholder="", **options)


def draw_list(ranking: pd.DataFrame, **options: Any) -> None:
    shown = titled(ranking)
    shown.attrs = {}
    draw_table(shown, **options)
