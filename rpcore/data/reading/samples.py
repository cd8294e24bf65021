"""New samples to predict, with the variables of a fitted model."""

from collections import defaultdict
from collections.abc import Iterable

import numpy as np
import pandas as pd

from rpcore.data.dataset import DataError
from rpcore.data.reading.cells import NUMBER, TEXT
from rpcore.data.reading.loading import name_samples, read_file
from rpcore.data.reading.names import counted, fold, heading, listing
from rpcore.data.reading.source import Source, fetch
from rpcore.data.reading.table import Table
from rpcore.data.reading.variables import INDICATOR, categories, describe_gaps, indicator


def read_samples(
    path: Source,
    variables: Iterable[str],
    *,
    sheet: str | None = None,
    separator: str | None = None,
    decimal: str | None = None,
    header_row: int | None = None,
    samples_in: str | None = None,
) -> pd.DataFrame:
    """The float64 `variables` in their given order, indexed by sample name.

    Sentences on how the file was read are in the result's `attrs["notes"]`.
    """
    wanted = list(variables)
    expected = {fold(name.split(INDICATOR)[0]) for name in wanted} | {
        spell(name) for name in wanted for spell in (fold, heading)
    }
    table = name_samples(
        read_file(fetch(path), sheet, separator, decimal, header_row, samples_in, expected)
    )
    column_of = _match(wanted, table.frame.columns)
    others = [name for name in wanted if name not in column_of]
    rebuilt, notes = _rebuild_indicators(table, others)
    if missing := [name for name in others if name not in rebuilt]:
        missing = list(dict.fromkeys(name.split(INDICATOR)[0] for name in missing))
        raise DataError(
            f"The file lacks {counted(len(missing), 'variable')} that the model needs: "
            f"{listing(missing, 10)}. Add them under these names, or check the header row."
        )
    at = table.frame.columns.get_indexer(list(column_of.values()))
    found = table.grid.columns(at)
    for j in np.flatnonzero(found.count(TEXT) > found.count(NUMBER)):
        word = found.column(j)[int(np.argmax(found.kinds[:, j] == TEXT))]
        raise DataError(
            f'"{table.frame.columns[at[j]]}" holds text, such as {listing([word])}, where the '
            "model needs numbers. Correct those cells, or empty them."
        )
    X = pd.DataFrame(found.numbers, table.frame.index, list(column_of.values()))
    notes += describe_gaps(table, X, np.ones(len(X), dtype=bool))
    X = pd.concat([X.set_axis(list(column_of), axis=1), pd.DataFrame(rebuilt, X.index)], axis=1)
    X = X[wanted]
    X.attrs["notes"] = table.notes + notes
    return X


def _match(wanted: list[str], columns: pd.Index) -> dict[str, str]:
    """Each name's column: its namesake, or else the only other that differs in case or spaces."""
    spare = defaultdict(list)
    for column in columns.difference(wanted):
        spare[heading(column)].append(column)
    options = {name: [name] if name in columns else spare.pop(heading(name), []) for name in wanted}
    return {name: found[0] for name, found in options.items() if len(found) == 1}


def _rebuild_indicators(table: Table, names: list[str]) -> tuple[dict[str, pd.Series], list[str]]:
    by_source = defaultdict(list)
    for name in names:
        if INDICATOR in name:
            by_source[name.split(INDICATOR)[0]].append(name)
    rebuilt: dict[str, pd.Series] = {}
    notes = []
    for source, column in _match(list(by_source), table.frame.columns).items():
        values = categories(table, column)
        made = {name: indicator(values, name.split(INDICATOR, 1)[1]) for name in by_source[source]}
        rebuilt |= made
        unseen = values[sum(made.values()) == 0]
        if len(unseen):
            notes.append(f'The model has not seen {listing(unseen.unique())} in "{column}".')
    return rebuilt, notes
