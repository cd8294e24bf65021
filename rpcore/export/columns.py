"""The titles and formats of tables, for the screen, the report and the terminal alike."""

import tomllib
from dataclasses import dataclass, field
from pathlib import Path

import pandas as pd

TERMINAL, REPORT, EVERYTHING = 1, 2, 3
"""How much detail a table has room for."""


@dataclass(frozen=True)
class ShownColumn:
    """One entry of columns.toml, which says what the fields mean."""

    title: str
    help: str | None = None
    format: str = ""
    detail: int = REPORT
    words: dict[str, str] = field(default_factory=dict)
    is_prose: bool = False


_DECLARED = tomllib.loads(Path(__file__).with_name("columns.toml").read_text("utf-8"))
COLUMNS = {name: ShownColumn(**{"title": name} | entry) for name, entry in _DECLARED.items()}
_BY_TITLE = {column.title: column for column in COLUMNS.values()}


def column_titled(title: object) -> ShownColumn:
    """The declaration of a shown column. One that has none, such as a user's, gets the defaults."""
    return _BY_TITLE.get(str(title), ShownColumn(str(title)))


def titled(table: pd.DataFrame, detail: int = EVERYTHING) -> pd.DataFrame:
    """A table of variables, with its columns in reading order and under their titles."""
    shown = {
        column.title: table[name].replace(column.words) if column.words else table[name]
        for name, column in COLUMNS.items()
        if name in table and column.detail <= detail
    }
    if "partners" in table:  # the q-value may owe far more to the interaction than to the role
        has_both = table["partners"].ne("") & table["role"].ne("interaction")
        shown[COLUMNS["role"].title] += has_both.map({True: " and interaction", False: ""})
    return pd.DataFrame(shown, table.index)


def rounded(numbers: pd.Series) -> tuple[list[float], str]:
    """A titled column's numbers as they are shown, and the printf pattern that writes them."""
    if form := column_titled(numbers.name).format:
        decimals = int(form == "fine percent")
        return [round(100 * float(share), decimals) for share in numbers], f"%.{decimals}f%%"
    if str(numbers.name).startswith(("vote share", "threshold")):
        return numbers.tolist(), "%.3f"
    # Three digits would turn 1584 into 1580.
    return [float(format(x, ".0f" if abs(x) >= 1000 else ".3g")) for x in numbers], "%.15g"


def as_text(table: pd.DataFrame) -> pd.DataFrame:
    """Every cell in words or rounded, and empty where it is missing."""

    def cells(column: pd.Series) -> pd.Series:
        if pd.api.types.is_float_dtype(column):
            numbers, pattern = rounded(column)
            return pd.Series([pattern % number for number in numbers], column.index)
        return column.map({True: "yes", False: "no"} if column.dtype == bool else str)

    texts = pd.DataFrame({name: cells(column) for name, column in table.items()})
    return texts.mask(table.isna(), "")
