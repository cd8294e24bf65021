"""Tables on screen. Their columns have the names that they have in the downloads."""

from typing import Any

import pandas as pd
import streamlit as st

from rpcore.export.findings import HELP, TITLES, titled

MOST_ROWS = 10_000
SHARES = {
    *(TITLES[name] for name in ("stability", "qc_spread", "projection_importance")),
    *("chosen in folds", "misclassified", "weight"),
}
RATES = {"error", "balanced error", "interval low", "interval high", "difference", "margin"}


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
            columns[name] = st.column_config.NumberColumn(format="%.3g", **style)
        else:
            columns[name] = st.column_config.Column(**style)
    if len(table) < 9:
        options.pop("height", None)
    st.dataframe(table, column_config=columns, placeholder="", **options)


def draw_list(ranking: pd.DataFrame, **options: Any) -> None:
    shown = titled(ranking)
    shown.attrs = {}
    draw_table(shown, **options)
