"""The subjects that several samples share, and the columns that pair the classes."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import chain

import numpy as np
import pandas as pd

from rpcore.data.dataset import Question
from rpcore.data.dependence import likeness
from rpcore.data.roles import Column
from rpcore.reading.names import PATTERNS, fold_all, is_spelled, suggests, without_ending
from rpcore.reading.table import Field, Table, identifiers
from rpcore.roles.proposal import Proposal

SUBJECT = Column("subject", "names the subjects")
_MANY_CODES = 8  # fewer are more often kinds than subjects
_GLANCE = 2000


def subject_of_each_row(table: Table, columns: tuple, stems: dict[str, str]) -> np.ndarray:
    """The names of the subjects. A row whose subject is unknown is its own."""
    named = pd.Series("" if columns else table.index, table.index)
    for field in table.fields(columns):
        usual = list(map(dict[str, str]().setdefault, fold_all(field.text), field.text))
        named = (named + " " + usual).str.lstrip().mask(pd.isna(field.values))
    names = map(stems.get, table.index, named)
    return np.array([name if name == name else f"(row {i})" for i, name in enumerate(names, 1)])


def stems_in(table: Table, field: Field, is_chosen: bool = False) -> dict[str, str]:
    """Each sample's subject, if the column's cells do not repeat but their stems do."""
    is_distinct = field.n_distinct >= 0.9 * np.count_nonzero(field.cells.kinds)
    is_text = not field.is_numeric or field.name == table.names_from
    stems = _shared_stems(field.text, is_chosen) if is_distinct and is_text else {}
    return {table.index[i]: stems[c] for i, c in enumerate(field.text) if c in stems}


def subject_columns(table: Table) -> Iterator[Field]:
    """The columns of identifiers whose values, or whose stems, repeat as subjects do."""
    options, first, n = identifiers(table), table[table.columns[0]], len(table)
    # Codes such as P01 in the first column are subjects, whatever their heading.
    if first not in options and not first.is_numeric and _are_numbered(first, _MANY_CODES):
        options.append(first)
    for field in sorted(options, key=lambda field: not field.suggests("subject")):
        stems = stems_in(table, field)
        if (stems or field.n_distinct < n) and not _names_kinds(table, field):
            count = len(set(subject_of_each_row(table, (field.name,), stems)))
            # A few repeats among nameless texts are namesakes, or typing errors.
            most = n if stems or field.suggests("identifier") else 0.9 * n
            is_named = stems or field.suggests("subject", "sample", "record")
            if 4 - field.suggests("subject") <= count < most and (is_named or 4 * count**2 >= n):
                yield field


def _are_numbered(field: Field, fewest: int = 0) -> bool:
    """Whether the column has at least so many different texts, and each has a digit."""
    return field.n_distinct >= fewest and all(re.search(r"\d|^$", c) for c in field.spellings[1])


def _names_kinds(table: Table, field: Field) -> bool:
    """Whether the column is a `Plate ID`, a time, a TMT channel or a stacked frame's index."""
    is_time = is_spelled(field.text[0], "date_or_time") and not field.suggests("identifier")
    is_index = field.name in table.stated or not field.name.startswith("Column ")
    is_index &= field.suggests("row_number") and field.is_numeric
    is_channel = field.name == table.names_from and "plex" in table and table.layout.blocks != ()
    kind = re.sub(r"(?i)[\W_]*id$", "", field.name)
    is_kind = suggests(kind, "covariate", "batch_if_coded", "label", "replicate")
    return is_time or is_index or is_channel or is_kind


def possible_subjects(table: Table, y: np.ndarray, used: np.ndarray) -> Iterator[tuple[str, str]]:
    """The columns of which only the user knows whether they name subjects, and what is at stake."""
    options = [*table.texts(20), *table.fields(table.sample_sheet)] if len(y) < _GLANCE else []
    for field in dict.fromkeys(options):
        if field.name != table.names_from and not field.suggests("never_paired"):
            pairs = pd.DataFrame({"code": field.values[used], "y": y}).dropna().drop_duplicates()
            count, per_class, k = pairs["code"].nunique(), pairs["y"].value_counts(), len(set(y))
            if count >= 3 and count * k == len(pairs) == len(y) > count:
                yield field.name, "the classes can be compared within each"
            elif count == len(pairs) <= len(y) / 2 and (per_class >= 2).sum() == k:
                yield field.name, "this result may be far too good"


def is_key(table: Table, field: Field) -> bool:
    """Whether the rows are listed by this column, one of the first: each code has one run."""
    if field.at > 4 or table.layout.samples_in != "rows" or field.suggests("any_trait", "occasion"):
        return False
    return bool((np.diff(field.numbers if field.is_numeric else field.codes) >= 0).all())


def whole_numbers(proposal: Proposal) -> list[Field]:
    """The free columns of whole numbers near either end of the table, where codes would stand."""
    table, at = proposal.table, np.flatnonzero(proposal.free)
    at = np.union1d(at[:250], at[-250:])
    return [field for field in table.fields(table.names[at]) if field.is_whole]


def _likeness(proposal: Proposal, field: Field, codes: np.ndarray, comparison: str) -> float:
    """`likeness` in the measurements: the free columns but for the identifiers and this one."""
    table = proposal.table
    others = [field.name, *table.stated, *(each.name for each in identifiers(table))]
    at = np.flatnonzero(proposal.free & ~table.headings.index.isin(others))
    X = table.grid.numbers[np.ix_(proposal.used, at[:: len(at) // _GLANCE + 1])]
    return likeness(codes, proposal.y, X, comparison)


def _by_structure(proposal: Proposal) -> Iterator[Field]:
    """The columns whose repeated codes behave as subjects do, the fitting headings first."""
    table, y, used, sheet = proposal.table, proposal.y, proposal.used, proposal.table.sample_sheet
    named = [*table.named("being"), *table.named("housing")]
    coded = whole_numbers(proposal) if table.layout.samples_in == "rows" else []
    coded = [f for f in coded if _MANY_CODES <= len(np.unique(f.numbers)) <= 0.75 * len(table)]
    for field in proposal.without_role([*named, *table.texts(50), *table.fields(sheet), *coded]):
        is_named, are_numbers = field in named, field.is_numeric
        is_unfit = are_numbers != field.is_whole or field.suggests("never_subject")
        if is_unfit or field.name == table.names_from or _names_kinds(table, field):
            continue
        codes, values = pd.factorize(field.values[used], sort=are_numbers)
        sizes, is_listed = np.bincount(codes[codes >= 0]), is_key(table, field)
        per_class = pd.Series(codes).mask(codes < 0).groupby(y).nunique()
        mostly_repeats = 2 * sizes[sizes > 1].sum() >= len(y) or is_listed
        # The counts of the genes CAT and TANK may have a tie, and no value in two classes.
        if len(sizes) < 4 or per_class.min() < 2 or (are_numbers and not mostly_repeats):
            continue
        is_nested, are_small = per_class.sum() == len(sizes), len(sizes) ** 2 >= len(y)
        is_many = (sizes > 1).sum() >= _MANY_CODES and per_class.mean() >= 3 and mostly_repeats
        is_even = np.mean(sizes == np.median(sizes)) >= 0.9
        fits = is_even and are_small
        if is_nested and not are_numbers:  # subtypes go by words, and have many rows each
            fits = are_small or _are_numbered(field)
        elif is_nested or is_named:  # subjects are numbered densely, and measurements tail off
            is_dense = not are_numbers or is_even or np.ptp(values) < 3 * len(sizes)
            fits = is_dense and sizes.max() <= 3 * np.median(sizes)
        # Animals that live together are alike, which passes as skill if they share their class.
        is_plain = is_named and (is_nested or (is_listed and is_many and are_numbers))
        is_likely = is_many and (fits or (is_listed and are_small))
        comparison = "numbers" if are_numbers and not field.suggests("housing", "code") else "codes"
        if is_plain or (is_likely and _likeness(proposal, field, codes, comparison) > 3):
            yield field


def find_subjects(proposal: Proposal) -> None:
    """Take the first column that shows several rows to a subject, or ask about a possible one."""
    table, y, label = proposal.table, proposal.y, proposal.label.name
    for field in chain(proposal.without_role(subject_columns(table)), _by_structure(proposal)):
        name, stems = field.name, stems_in(table, field)
        groups = pd.Series(subject_of_each_row(table, (name,), stems)[proposal.used])
        if groups.is_unique or groups.groupby(y).nunique().max() == 1:
            continue
        proposal.subject, proposal.same_subject = (name,), stems
        may_restart = not stems and _may_restart(groups, y)
        if may_restart and _likeness(proposal, field, groups.factorize()[0], "classes") <= 4:
            text = f'Every class has the same numbers in "{name}". Is a number the same subject '
            text += "in each class, or do the numbers restart?"
            answers: dict = {"The same subject": {"group": name}}
            answers["They restart"] = {"group": [name, label]}
            if groups.groupby([groups, y]).size().max() == 1:
                raise Question(text, answers)
            proposal.ask(text, answers)  # within a class, a number is one subject either way
            proposal.subject = name, label
        return proposal.give([name], SUBJECT)
    for name, stake in possible_subjects(table, y, proposal.used):
        if name not in proposal.columns:
            text = f'Do rows with the same "{name}" belong together, like one subject\'s?'
            answers = {"Yes": {"group": name}, "No": {"roles": {name: "describes"}}}
            return proposal.ask(f"{text} If so, {stake}.", answers)


def _may_restart(groups: pd.Series, y: np.ndarray) -> bool:
    """Whether every class numbers its subjects from the start, and each has as many rows."""
    parts = groups.str.extract(r"^(\D*)(\d{1,9})$")
    if parts[0].nunique(dropna=False) > 1 or parts[1].isna().any():
        return False
    numbers = parts[1].astype(int).groupby(y).agg(["min", "max", "nunique"])
    is_dense = numbers["nunique"] >= 0.8 * (numbers["max"] - numbers["min"].min() + 1)
    # Where an outcome changes from visit to visit, a subject's rows in a class vary in number.
    is_outcome = groups.groupby([groups, y]).size().std() > groups.value_counts().std()
    return bool(is_dense.all() and numbers["min"].min() <= 1 and not is_outcome)


def _shared_stems(names: list[str], is_chosen: bool) -> dict[str, str]:
    """The subject of each name that has one: 309 for 309_1, but none for ctrl_1 and ctrl_2.

    In a column that the user has chosen, any stem that repeats is a subject.
    """
    some = names[:: len(names) // 200 + 1]
    if not _stems(some, "with_visits") and not _stems(some, "with_ending"):
        return {}
    stems = _stems(names, "with_visits")
    if 2 * len(stems) <= len(names) or len(set(stems.values())) == len(stems):
        stems = _stems(names, "with_ending")
        # A serial code can end in a letter by chance; a letter for the repeat is on most names.
        ends = {name: without_ending(name)[len(stem) + 1 :] for name, stem in stems.items()}
        if 2 * list(ends.values()).count("") < len(names):
            stems = {name: stem for name, stem in stems.items() if ends[name]}
        # A few stems before serial numbers, as in 2021-014, are years, sites or batches.
        is_serial = all(re.fullmatch(r"[Bb]?\d+ \d{3}", f"{stems[n]} {ends[n]}") for n in stems)
        if is_serial and len(set(stems.values())) ** 2 < len(stems) and not is_chosen:
            return {}
    shared = {stem for stem, count in Counter(stems.values()).items() if count > 1}
    words = {stem for stem in shared if not re.search(r"\d", stem)}
    if len(words) < 8 and not is_chosen:  # a few words are kinds of sample, and many are names
        shared -= words
    stems = {name: stem for name, stem in stems.items() if stem in shared}
    # Repeats are marked by a few endings. Surnames and random codes share a stem by chance.
    endings = {name.replace(stem, "", 1) for name, stem in stems.items()}
    is_marked = 2 * len(endings) <= len(stems) and 20 * len(stems) > len(names)
    is_named = all(suggests(re.sub(r"\d+", "", stem), "subject") for stem in shared)
    are_groups = all(is_spelled(stem.lower(), "group_stem") for stem in shared)
    is_plain = (is_marked or is_named) and not are_groups
    return stems if len(shared) > 1 and (is_chosen or is_plain) else {}


def _stems(names: list[str], kind: str) -> dict[str, str]:
    found = {n: re.fullmatch(PATTERNS[kind], without_ending(n).lower()) for n in names}
    stems = {name: name[slice(*m.span(m.lastindex or 1))] for name, m in found.items() if m}
    return {name: stem for name, stem in stems.items() if not is_spelled(name, "date_or_time")}
