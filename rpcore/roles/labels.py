"""Which column holds the classes, and the class of each row."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from rpcore.data.dataset import DataError
from rpcore.data.words import counted, listing
from rpcore.reading.grid import count_values, is_whole
from rpcore.reading.names import alike, classes_in_names, find, fold
from rpcore.reading.table import MOST_CLASSES, Field, Table
from rpcore.reading.vocabulary import is_spelled
from rpcore.roles.batches import is_batch
from rpcore.roles.categories import usual_spellings

FROM_NAMES = "Class in the sample name"
GUESSED = "the likeliest label"
BLANK_CLASS = "(blank)"
_MOST_CANDIDATES = 100


def add_candidates(table: Table, label: str | None) -> None:
    """Note the label candidates. ctrl_1 and ko_1 may be all that a file says of its classes."""
    table.label_candidates = label_candidates(table, label)
    is_wanted = not table.sample_sheet and (label == FROM_NAMES or not table.label_candidates)
    if is_wanted and (classes := classes_in_names(table.index)):
        table.add_text({FROM_NAMES: classes})
        table.label_candidates = FROM_NAMES, *table.label_candidates


def label_candidates(table: Table, label: str | None = None) -> tuple[str, ...]:
    """The columns with a few repeated values, best guess first."""
    sheet, most = table.sample_sheet, min(MOST_CLASSES, max(len(table) - 1, 2))
    inner = [name for name in table.columns[:2] if name != table.names_from and name not in sheet]
    ends = [*inner[: bool(table.layout.header_row)], table.columns[-1 - len(sheet)]]
    texts = table.texts(_MOST_CANDIDATES)
    stated = {name: column.role for name, column in table.stated.items()}
    described = table.fields(name for name in stated if stated[name] == "describes")
    options = {*texts, *table.named("label")[:_MOST_CANDIDATES], *_coded(table, ends, most)}
    options |= {field for field in described if field.is_whole}
    counts = {f: len({*usual_spellings(f)} - {""}) for f in options if f.n_distinct < 1000}

    def merit(field: Field) -> tuple:
        is_design = field.suggests("covariate", "replicate") or is_batch(field.name, field.values)
        is_fit = not field.suggests("identifier"), 2 * counts[field] <= len(table), not is_design
        heading = field.suggests("outcome") + field.suggests("label")
        is_telling = field in texts and (len(texts) <= 3 or bool(sheet))  # among many it is not
        place = (1, -counts[field]) if field.name in ends else (0, 0), field.name == ends[-1]
        return field.name in sheet, is_fit, heading, is_telling, place, -field.at

    found = [f for f in counts if 2 <= counts[f] <= most and stated.get(f.name) != "left out"]
    ranked = alike(label, table.columns) + [name for name in stated if stated[name] == "label"]
    ranked += [field.name for field in sorted(found, key=merit, reverse=True)]
    return tuple(dict.fromkeys(ranked))[:_MOST_CANDIDATES]


def _coded(table: Table, ends: list[str], most: int) -> list[Field]:
    """The columns of whole numbers that could be classes. In a matrix of counts, none is."""
    at, numbers = np.unique([table[name].at for name in ends]), table.grid.numbers
    if table.layout.samples_in == "rows":
        at = np.union1d(at, np.flatnonzero(table.numeric)[:1000])
    elif table.is_matrix or is_whole(numbers[:, :1000]).mean() > 0.5:
        return []
    at = at[table.numeric[at]]
    whole = is_whole(numbers[:100, at])
    # With more values, a column of a named matrix of counts is a sample.
    most = min(most, 5) if whole.all() and table.names_from == table.columns[0] else most
    fields = table.fields(table.names[at[whole][count_values(numbers[:, at[whole]]) <= most]])
    sizes = {field: pd.Series(field.numbers).value_counts() for field in fields if field.is_whole}
    return [field for field, n in sizes.items() if (n == 1).sum() <= max(1, len(n) / 4)]


def choose_label(table: Table, label: str | None) -> str:
    """The column that the user names, or else the best guess."""
    if label is not None and (table.label_candidates or table.layout.samples_in == "rows"):
        return find(label, table.columns, "column or row")
    if not table.label_candidates:
        problem = f'The table has no label "{label}"' if label else "No column looks like a label"
        advice = f"Add a sample sheet with the classes of the samples ({listing(table.index, 2)})"
        raise DataError(f"{problem}. {advice}, or check whether samples are in rows or in columns.")
    return table.label_candidates[0]


def class_names(table: Table, label: str) -> list[str]:
    """Every class that a column could give, spellings of a gap included.

    They come in the order of the file, except that numbers come first, from low to high.
    """
    names = pd.Index(usual_spellings(table[label])).unique().drop("", errors="ignore")
    numbers = pd.to_numeric(names.str.replace(",", "."), errors="coerce")
    return names[np.argsort(numbers.to_numpy(), kind="stable")].tolist()


def is_gap(label: str) -> bool:
    return label == BLANK_CLASS or is_spelled(fold(label), "gap", "spreadsheet_error")


def read_labels(field: Field) -> pd.Categorical:
    """Each row's label, in the usual spelling of its class."""
    usual = [spelling or BLANK_CLASS for spelling in usual_spellings(field)]
    return pd.Categorical(usual).take(field.spellings[0])


def gap_hint(names: Iterable[str]) -> str:
    """A sentence on those of the labels that are spelled like a gap, if there are any."""
    gaps = [name for name in names if is_gap(name) and name != BLANK_CLASS]
    return f" A label written as {listing(gaps)} is a gap, unless you make it a class." * bool(gaps)


def describe_labels(field: Field, labels: pd.Categorical) -> list[str]:
    """Notes on spellings that were merged, and on the rows whose `labels` are no classes."""
    usual, notes = pd.Index(usual_spellings(field)), []
    for name in usual[usual.duplicated()].unique():
        spellings = listing(field.spellings[1][usual == name])
        notes.append(f'The labels {spellings} were read as one class, "{name}".')
    if gaps := list(filter(is_gap, labels.unique())):
        rows = counted(labels.isin(gaps).sum(), "row")
        notes.append(f"Set aside for lack of a label: {rows}.{gap_hint(gaps)}")
    if len(rest := labels[~labels.isin(gaps)]):
        notes.append(f"Set aside as {listing(rest.unique())}: {counted(len(rest), 'row')}.")
    return notes
