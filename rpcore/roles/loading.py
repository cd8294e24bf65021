"""The reader's steps in turn: from a file to a Table, and from that to a Dataset."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from typing import Any

from rpcore.data.dataset import Call, DataError, Dataset
from rpcore.data.roles import Roles
from rpcore.reading import formats
from rpcore.reading.annotations import join, join_descriptions
from rpcore.reading.names import alike, fold, fold_all, listing
from rpcore.reading.orientation import doubt_about, where_are_the_samples
from rpcore.reading.page import Expected, Layout, read_page
from rpcore.reading.source import Source, recorded
from rpcore.reading.table import Table, identifiers, name_samples
from rpcore.roles import leaks, subjects
from rpcore.roles.apply import apply
from rpcore.roles.categories import add_candidates, label_candidates, read_labels
from rpcore.roles.proposal import Proposal, Wishes
from rpcore.roles.propose import propose


def load_table(
    path: Source,
    *,
    labels_from: Source | None = None,
    variables_from: Source | None = None,
    names_from: str | None = None,
    label: str | None = None,
    **layout: Any,
) -> Table:
    """Read a file or a DataFrame.

    Args:
        labels_from: a sample sheet, a GEO series matrix or a CLS file.
        variables_from: a table with a row for each variable, joined by name.
        names_from: the column that names the samples.
        label: helps to tell the orientation, and leads the label candidates.
        layout: `sheet`, `separator`, `decimal`, `header_row`, `samples_in`, `block` and
            `cls_order`, as `Layout` describes them. Whatever is not given is detected.
    """
    label = None if label is None else str(label)
    expected = Expected(frozenset([fold(label)] if label else []), names_from=names_from)
    table = read_with_labels(path, Layout(**layout), expected, labels_from)
    if table.layout.format == formats.GEO and not table.is_matrix:
        raise DataError("This series matrix has no values. Give it as the sample sheet of a table.")
    if variables_from is not None:
        other = formats.read_one_of_several(variables_from, Layout(samples_in="rows"), Expected())
        if not join_descriptions(table, other, is_chosen=True):
            shown = listing(table.names[table.numeric][:3])
            raise DataError(f"In {other.name}: No column names the variables, such as {shown}.")
    # A workbook may describe its variables, or hold its labels, on another sheet.
    for other in other_sheets(table, path, Layout(samples_in="rows"), Expected(), None):
        is_used = variables_from is None and join_descriptions(table, other, is_chosen=False)
        is_wanted = labels_from is None and not is_used and not _has_label(table, label)
        if is_wanted and _has_label(other, label):
            with suppress(DataError):
                join(table, other)
                table.notes.append(f'The sheet "{other.layout.sheet}" is the sample sheet.')
    name_samples(table, identifiers(table), names_from)
    add_candidates(table, label)
    if not layout.get("samples_in") and (doubt := doubt_about(table, label)):
        raise where_are_the_samples(doubt, read_page(path, table.layout, expected).grid)
    found = [field.name for field in subjects.subject_columns(table)]
    for field in table.fields(table.label_candidates[:1]):
        used = field.cells.kinds[:, 0] > 0
        found += dict(subjects.possible_subjects(table, field.codes[used], used))
    table.subject_candidates = tuple(dict.fromkeys(found))
    files = {"path": path, "labels_from": labels_from, "variables_from": variables_from}
    table.options = recorded(files | layout | {"names_from": names_from})
    return table


def _has_label(table: Table, label: str | None) -> bool:
    return bool(label_candidates(table) if label is None else alike(label, table.columns))


def read_with_labels(path: Source, given: Layout, expected: Expected, sheet: Any) -> Table:
    """Read a file, and join its sample `sheet` or CLS file if it has one."""
    if sheet is None:
        table = formats.read_file(path, given, expected)
    elif formats.is_cls(sheet):
        formats.add_cls(table := formats.read_file(path, given, expected), sheet)
    else:
        other = formats.read_one_of_several(sheet, Layout(), expected)
        rest = expected.variables.difference(fold_all(other.columns))
        expected = expected._replace(variables=rest, samples=[f.text for f in identifiers(other)])
        join(table := formats.read_file(path, given, expected), other)
    return table


def other_sheets(table: Table, path: Source, given: Layout, *how: Any) -> Iterator[Table]:
    """Those of a workbook's first few other sheets that `read_with_labels` can read."""
    for name in [name for name in table.layout.sheets if name != table.layout.sheet][:10]:
        with suppress(DataError):
            yield read_with_labels(path, replace(given, sheet=name), *how)


def make_dataset(table: Table, label: Any = None, group: Any = None, **choices: Any) -> Dataset:
    """Propose a role for each column that has none, and apply the roles.

    `Wishes` describes the arguments. Given a whole `Roles` as `roles`, nothing is proposed, and
    the other arguments but `text_as_indicators` are ignored.

    Raises:
        Question: where two readings are both likely, and give different results.
    """
    wishes = Wishes(label, group, **choices)
    if isinstance(wishes.roles, Roles):
        return apply(table, _for_table(wishes.roles, table), wishes.text_as_indicators)
    data = apply(table, propose(Proposal(table, wishes)), wishes.text_as_indicators)
    given = {k: v for k, v in vars(wishes).items() if v or (k, v) == ("group", False)}
    keywords = table.options and table.options | {"label": data.label} | given
    return data.made_by(Call("read_table", keywords) if keywords else None)


def _for_table(roles: Roles, table: Table) -> Roles:
    """Stored roles for a table, which must have their columns. They omit the idle columns."""
    if absent := [name for name in roles if name not in table and roles[name] != "left out"]:
        raise DataError(f"There is no column {listing(absent)}, which the roles need.")
    has_class = read_labels(table[roles.label]).isin(roles.column(roles.label).categories)
    columns = leaks.idle_columns(table, table.not_among(roles.set_aside) & has_class)
    columns |= {name: column for name, column in roles.columns.items() if name in table}
    return replace(roles, columns=columns, names=table.columns)


def read_table(
    path: Source,
    label: str | None = None,
    labels_from: Source | None = None,
    group: str | list[str] | bool | None = None,
    **options: Any,
) -> Dataset:
    """Read a file as it was saved, a DataFrame or an AnnData: `load_table`, then `make_dataset`.

    Args:
        path: a file's path, an `Upload` or a table in memory, in any layout.
        label: the column or row of classes; None takes the best guess.
        labels_from: a sample sheet, a GEO series matrix or a CLS file.
        group: the column of subjects; None detects it, and False means that there is none.
        options: the other keywords of `load_table` and of `make_dataset`, such as `sheet`,
            `classes` or `roles={"ward": "category"}`.

    Returns:
        A `Dataset` with X of shape (samples, variables). Its `roles` and `notes` tell every guess.

    Example:
        >>> data = read_table("counts.txt", "condition", labels_from="samples.csv")
    """
    choices = {key: options.pop(key) for key in vars(Wishes()) if key in options}
    label = next((n for n, role in (choices.get("roles") or {}).items() if role == "label"), label)
    table = load_table(path, labels_from=labels_from, label=label, **options)
    return make_dataset(table, label, group, **choices)
