"""Columns of categories, and the label among them: their spellings, order and candidates."""

import re
from collections.abc import Iterable
from itertools import product

import numpy as np
import pandas as pd

from rpcore.data.classes import natural_order
from rpcore.data.dataset import DataError
from rpcore.data.roles import Column
from rpcore.data.words import counted, listing
from rpcore.reading.grid import count_values, is_whole
from rpcore.reading.names import VOCABULARY, alike, classes_in_names, find, fold, is_spelled
from rpcore.reading.table import MOST_CLASSES, Field, Table
from rpcore.roles.batches import is_batch

INDICATOR = " = "
FROM_NAMES = "Class in the sample name"

BLANK_CLASS = "(blank)"
_MOST_CANDIDATES = 100
_ORDER = VOCABULARY["order"]


def plain_spelling(cell: str) -> str:
    """The form in which spellings of a category are equal: "Yes ", "yes."; 1 and 1.0, not 01."""
    return re.sub(r"(?<=\d)[.,]0$|(?<=\d)\.00+$|(?<=\w\w)\.$", "", fold(cell))


def usual_spellings(field: Field, known: tuple[str, ...] = ()) -> np.ndarray:
    """For each of a column's spellings, that of its category: the `known` or the commonest one."""
    codes, spellings = field.spellings
    rarest_first = spellings[np.argsort(-np.bincount(codes), kind="stable")[::-1]]
    usual = {plain_spelling(each): each for each in [*rarest_first, *known]}
    return np.array([usual[plain_spelling(each)] for each in spellings], object)


def category_values(field: Field, column: Column) -> pd.Categorical:
    """A column as its role's categories. Any others, which only new samples have, come last."""
    cells = usual_spellings(field, column.categories)[field.spellings[0]]
    is_gap = pd.isna(field.values) | np.isin(field.numbers, column.gaps)
    # In a few new samples, the categories "None" or "<5" look like gaps among numbers.
    cells[is_gap & ~pd.Index(cells).isin(column.categories)] = None
    categories = dict.fromkeys([*column.categories, *filter(None, pd.unique(cells))])
    return pd.Categorical(cells, list(categories), column.role == "ordered")


def as_category(field: Field, used: np.ndarray, stated: Column | None = None) -> Column:
    """The role of a column of categories, as far as it is not `stated`."""
    given = stated or Column("category")
    found = list(category_values(field, given)[used].dropna().unique())
    if known := tuple(each for each in given.categories if each in found):
        return given._replace(categories=known)
    found = [found[i] for i in natural_order(found)]
    if (stated is None or given.role == "ordered") and len(found) > 2 and (ranks := _ranks(found)):
        found = [found[i] for i in np.argsort(ranks, kind="stable")]
        return Column("ordered", given.reason or "answers that have an order", tuple(found))
    return Column(given.role, given.reason or "text that repeats", tuple(found))


def _ranks(categories: list[str]) -> list[float]:
    """The categories' places on one scale, if they all have one."""
    words = [re.sub(r"^(stage|grade) ", "", fold(each).replace("_", " ")) for each in categories]
    numbered = filter(None, (re.fullmatch(_ORDER["numbered"], each) for each in words))
    options = [[float(match[2]) + _ORDER["sides"][match[1]] for match in numbered]]
    for scale in _ORDER["scales"]:
        places = {}
        for (i, answer), (adverb, shift) in product(enumerate(scale), _ORDER["adverbs"].items()):
            places[f"({adverb}) ?({answer})"] = i + shift * (1 if 2 * i >= len(scale) - 1 else -1)
        options.append([places[p] for each in words for p in places if re.fullmatch(p, each)])
    return next((ranks for ranks in options if len(ranks) == len(words)), [])


def as_indicators(X: pd.DataFrame) -> pd.DataFrame:
    """A 0/1 column for each category, after the numbers. A gap stays a gap."""
    parts = [X.select_dtypes(exclude="category")]
    for name, column in X.select_dtypes("category").items():
        indicators = pd.get_dummies(column, name, INDICATOR, dtype=float).sort_index(axis=1)
        parts.append(indicators.mask(column.isna()))
    return pd.concat(parts, axis=1)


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
    options = {*texts, *table.named("label")[:_MOST_CANDIDATES], *_coded(table, ends, most)}
    options |= {table[n] for n in stated if stated[n] == "describes" and table[n].is_whole}
    counts = {f: len({*usual_spellings(f)} - {""}) for f in options if f.n_distinct < 1000}

    def merit(field: Field) -> tuple:
        is_design = field.suggests("covariate", "replicate") or is_batch(field.name, field.values)
        is_fit = not field.suggests("identifier"), 2 * counts[field] <= len(table), not is_design
        heading = field.suggests("outcome") + field.suggests("label", "trait")
        is_telling = field in texts and (len(texts) <= 3 or bool(sheet))  # among many it is not
        place = (1, -counts[field]) if field.name in ends else (0, 0), field.name == ends[-1]
        # Samples and their calibrators are not two classes.
        classes = {c for c in usual_spellings(field) if not is_spelled(fold(c), "no_class")}
        return len(classes) > 1, field.name in sheet, is_fit, heading, is_telling, place, -field.at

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
    if table.label_candidates:
        return table.label_candidates[0]
    problem = f'The table has no label "{label}"' if label else "No column looks like a label"
    advice = f"Add a sample sheet with the classes of the samples ({listing(table.index, 2)})"
    raise DataError(f"{problem}. {advice}, or check whether samples are in rows or in columns.")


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
