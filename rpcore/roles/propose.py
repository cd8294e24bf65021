"""Give every column a role, with its reason. This is the only step that guesses at meaning."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd

from rpcore.data.dataset import Question
from rpcore.data.dependence import find_dependence
from rpcore.data.kinds import evenly, is_axis, measurement_kind, row_medians
from rpcore.data.roles import CHOSEN, DESCRIBES, INTERPOLATED, VARIABLE_ROLES, Column, Roles
from rpcore.parallel import check_cancelled
from rpcore.reading.header import closing_totals
from rpcore.reading.identifiers import identifier_columns
from rpcore.reading.names import listing
from rpcore.reading.summaries import counts_up, is_whole
from rpcore.reading.table import Table
from rpcore.reading.vocabulary import SUMMARY_ROW, Heading, suggests
from rpcore.roles import leaks
from rpcore.roles.apply import BY_CHOICE, FREE_TEXT, order_in_time
from rpcore.roles.batches import batches_and_times
from rpcore.roles.categories import as_category, category_values
from rpcore.roles.controls import find_controls
from rpcore.roles.gap_codes import gap_codes
from rpcore.roles.labels import choose_classes, choose_label, read_labels
from rpcore.roles.subjects import (
    Group,
    Subjects,
    by_column,
    find_subjects,
    key_columns,
    possible_subjects,
)

VARIABLE = "variable"  # a wish for whichever kind of variable fits the column
_MOST_CATEGORIES, _MANY_KEYS = 1000, 30
_SEVERAL_VARIABLES, _MANY_VARIABLES = 30, 200
_MOLECULE = (
    r"(.* )?(protein|peptide|gene|hormone|receptor|factor|globulin|molecular|homolog|determining"
    r"|peak|[a-z]{4,}ase)s?( .*)?"
)
# These also name genes and metabolites, whose typical values may be beyond any such trait's.
_HIGHEST = {"sex": 2, "rin": 10, "bmi": 100, "age|pmi|race": 1000}


@dataclass(frozen=True)
class Wishes:
    """What the user has decided, as `make_dataset` describes it. The names are exact."""

    label: str | None = None
    group: Group = None
    classes: list[str] | None = None
    roles: Mapping[str, str] = field(default_factory=dict)
    gaps: Mapping[str, Iterable[float]] = field(default_factory=dict)
    leave_out_samples: Iterable[str] = ()
    gap_labels_as_class: bool = False


class Proposal:
    """The roles so far. The first that a column is given holds, so the plainest rules go first."""

    def __init__(self, table: Table, wishes: Wishes, is_cohort: bool = False) -> None:
        self.table, self.wishes = table, wishes
        self.columns: dict[str, Column] = {}
        self.questions: list[Question] = []
        self.label, reason = choose_label(table, wishes.label)
        labels = read_labels(table, self.label)
        self.set_aside = find_controls(table, self.label, labels, wishes.classes or [])
        self.set_aside |= dict.fromkeys(wishes.leave_out_samples, CHOSEN)
        available = (
            ~table.index.isin(self.set_aside) if self.set_aside else np.ones(len(labels), bool)
        )
        classes = choose_classes(
            table,
            self.label,
            labels[available],
            wishes.classes,
            wishes.gap_labels_as_class,
            is_cohort,
        )
        self.used = available & np.asarray(labels.isin(classes))
        self.y = np.asarray(labels, dtype=str)[self.used]
        self.give([self.label], Column("label", reason, tuple(classes)))

    def give(self, names: Iterable[str] | Mapping[str, Column], role: Column | None = None) -> None:
        for name in names:
            self.columns.setdefault(name, role or names[name])  # type: ignore[index]

    @property
    def free(self) -> np.ndarray:
        """Which columns are numbers that have no role yet."""
        free = self.table.numeric.copy()
        free[self.table.headings.index.get_indexer(list(self.columns))] = False
        return free

    def design(self) -> Subjects:
        """Give the roles that the user or the format states, and those of the study's design."""
        table, group = self.table, self.wishes.group
        for name, role in self.wishes.roles.items():
            is_text = table.numbers(name) is None
            if role in ("category", "ordered") or (role == VARIABLE and is_text):
                stated = None if role == VARIABLE else Column(role, CHOSEN)
                self.give([name], as_category(table, name, self.used, stated))
            else:
                own = Column("number" if role == VARIABLE else role, CHOSEN)
                self.give([name], BY_CHOICE if role == "left out" else own)
        self.give({name: c for name, c in table.stated.items() if c.role in ("left out", "batch")})
        self.give(_summary_rows(table), Column("left out", "sums up other rows"))
        named = (
            []
            if isinstance(group, bool | None)
            else [group]
            if isinstance(group, str)
            else list(group)
        )
        self.give(named, Column("subject", "names the subjects"))
        self.give(batches_and_times(table, self.columns))
        subjects = (
            by_column(table, named[0], chosen=True) if len(named) == 1 else Subjects((*named,))
        )
        if group is None or group is True:
            names = table.headings.index.isin([*identifier_columns(table), *table.stated])
            barred = set(self.columns)
            subjects = find_subjects(
                table, self.label, self.y, self.used, self.free & ~names, barred, self.questions
            )
            self.give(subjects.columns, Column("subject", "names the subjects"))
            doubts = {} if subjects.columns else possible_subjects(table, self.y, self.used)
            for name in [name for name in doubts if name not in barred][:1]:
                self.ask(
                    f'Do rows with the same "{name}" belong together, like one subject\'s? If so, '
                    f"{doubts[name]}.",
                    {"Yes": {"group": name}, "No": {"roles": {name: "describes"}}},
                )
        return subjects

    def ask(self, text: str, answers: dict[str, dict[str, Any]]) -> None:
        """A question whose likelier answer is taken meanwhile."""
        self.questions.append(Question(text, answers))

    def names(self, subjects: Subjects) -> None:
        table = self.table
        at = np.flatnonzero(self.free & counts_up(table.grid.numbers[:6]))
        # In a few rows, a measurement can count up by chance.
        counting = at[
            counts_up(table.grid.numbers[:, at]) & ((len(table.grid) >= 6) | (at == 0))
        ].tolist()
        # Sorting the table shuffles the numbers in its first column.
        if (
            table.numeric[0]
            and len(table.grid) >= 10
            and counts_up(np.sort(table.grid.numbers[:, 0]))
        ):
            counting.append(0)
        self.give(
            table.headings.names[counting * (not table.is_matrix)], Column("name", "row number")
        )
        for name in identifier_columns(table):
            # A "store ID" that has a few values is a category.
            is_code = suggests(name, Heading.CODE) and table.n_distinct(name) ** 2 < len(table.grid)
            if (not is_code and table.n_distinct(name) > 2) or name in table.stated:
                self.give([name], Column("name", "identifier"))
        for name in key_columns(table) * (not table.is_matrix):
            count = table.n_distinct(name)
            if count >= _MANY_KEYS and table.numbers(name) is not None:
                if count == len(table.grid):
                    self.give([name], Column("name", "rises from row to row, as a serial number"))
                elif subjects.columns and count <= table.n_distinct(subjects.columns[0]):
                    self.give([name], Column("describes", "a code that the subjects are listed by"))
        counters = [
            name
            for name in table.named(Heading.REPLICATE)
            if table.n_distinct(name) <= len(self.y) / 4 and "0" not in table.text(name)[:1000]
        ]
        self.give(counters * (not table.is_matrix), DESCRIBES)
        self.give({name: role for name, role in table.stated.items() if role.role == "describes"})

    def measurements(self) -> tuple[str, bool]:
        """Set the measurements apart. Tells their kind, and whether they are an assay's matrix."""
        table, names = self.table, self.table.headings.names
        self.give(leaks.idle_columns(table, self.used))
        is_on_axis = table.headings.are_numbers & self.free
        if is_on_axis.sum() > max(20, 0.8 * self.free.sum()) and is_axis(names[is_on_axis]):
            self.give(names[self.free & ~is_on_axis], DESCRIBES)
        found, separating = leaks.leaks_in_numbers(table, self.free, self.y, self.used)
        self.give(found)
        others = self.free
        named = table.headings.where(Heading.ANY_TRAIT)
        traits = [
            j for j in named if others[j] and not table.is_matrix and not _is_molecule(table, j)
        ]
        others[traits] = False
        values = (
            table.grid.rows(np.flatnonzero(self.used)[evenly(len(self.y), 400)])
            .columns(others)
            .numbers
        )
        kind = (
            measurement_kind(values, names=names[others]) if others.sum() > len(traits) else "none"
        )
        if kind != "none":
            self.give(names[traits], Column("describes", "a trait beside counts or intensities"))
        is_assay = table.is_matrix or kind != "none" or _share_a_scale(values)
        if separating:
            roles = {"Measured": "number", "It follows from the label": "left out"}
            answers = {
                text: {"roles": dict.fromkeys(separating, role)} for text, role in roles.items()
            }
            self.ask(
                f"The classes are separated perfectly by {listing(separating)}. That is a finding "
                "only for what was measured, and not derived from the label.",
                {} if is_assay else answers,
            )
        return kind, is_assay

    def categories(self, is_assay: bool) -> None:
        table = self.table
        coded = [
            n
            for n in table.named(Heading.CODE)
            if not is_assay and is_whole(table.grid.numbers[:, [table.headings.at(n)]])[0]
        ]
        stated = {name: role for name, role in table.stated.items() if role.role in VARIABLE_ROLES}
        for name in [*table.text_columns(), *stated, *coded]:
            if name in self.columns:
                continue
            known = int(pd.notna(table.values(name)).sum())
            if table.n_distinct(name) > min(_MOST_CATEGORIES, max(2, known / 2)) + 2:
                self.give([name] * (name not in coded), FREE_TEXT)
                continue
            role = as_category(
                table,
                name,
                self.used,
                Column("category", "codes") if name in coded else stated.get(name),
            )
            if leaks.gives_label_away(category_values(table, name, role)[self.used], self.y):
                role = leaks.GIVES_LABEL
            elif is_assay and table.numbers(name) is None:
                role = Column("describes", "text beside an assay's measurements")
            self.give([name], role)

    def gaps(self, is_assay: bool) -> None:
        """In an assay's matrix, gaps and zeros are non-detects, which `Normaliser` deals with."""
        table, given = self.table, self.wishes.gaps
        numbers = [] if is_assay else table.headings.names[self.free].tolist()
        words = [
            n
            for n, role in self.columns.items()
            if role.role in VARIABLE_ROLES and role.reason != CHOSEN
        ]
        self.columns |= leaks.leaks_in_gaps(
            table, [*numbers, *words] * (not is_assay), self.y, self.used
        )
        self.give(
            gap_codes(table, [n for n in numbers if n not in {*given, *self.columns}], self.used)
        )
        for name, codes in given.items():
            role = self.columns.get(name, Column("number", CHOSEN))
            self.columns[name] = role._replace(gaps=tuple(map(float, codes)))

    def with_dependence(self, roles: Roles, measured: np.ndarray) -> Roles:
        """Where no column names the subjects, the values may show that rows belong together."""
        table = self.table
        rows = order_in_time(table, roles, self.used)
        given = [name for name, role in roles.columns.items() if role == leaks.GIVES_LABEL][:20]
        strata = [
            pd.factorize(table.values(name))[0][rows]
            for name in roles.having("category", "ordered", "batch") + given
        ]
        at = np.flatnonzero(measured)
        at = at[:: len(at) // max(20, min(1000, 2_000_000 // len(rows))) + 1]
        y = np.empty(len(self.used), self.y.dtype)
        y[self.used] = self.y
        X = table.grid.numbers[np.ix_(rows, at)]
        found = find_dependence(X, pd.factorize(y[rows])[0], strata, roles.kind == "spectra")
        names = table.index[rows]
        aside = dict.fromkeys(names[found.interpolated], INTERPOLATED)
        together = {name: f"set {k + 1}" for name, k in zip(names, found.clusters, strict=False)}
        if found.description:
            self.ask(
                "The rows seem to depend on each other, and the verdict allows for that.",
                {"Treat them as independent": {"group": False}},
            )
        return replace(
            roles,
            set_aside=roles.set_aside | aside,
            same_subject=together,
            stretches=found.stretches,
            dependence=found.description,
        )


def propose(table: Table, wishes: Wishes) -> Roles:
    """Raises a Question where two readings are likely and neither is the more cautious."""
    proposal = Proposal(table, wishes)
    subjects = proposal.design()
    check_cancelled()
    proposal.names(subjects)
    kind, is_assay = proposal.measurements()
    check_cancelled()
    proposal.categories(is_assay)
    measured = proposal.free
    proposal.gaps(is_assay)
    columns = {
        name: proposal.columns[name] for name in sorted(proposal.columns, key=table.headings.at)
    }
    roles = Roles(columns, proposal.set_aside, *subjects, kind=kind, names=table.columns)
    if not subjects.columns and wishes.group is not False:
        roles = proposal.with_dependence(roles, measured)
    return replace(roles, questions=tuple(proposal.questions))


def _summary_rows(table: Table) -> list[str]:
    found = table.headings.spelled(SUMMARY_ROW.pattern)
    # Early HTSeq and MetaPhlAn 3 use words that are summaries only in such company.
    doubtful = [name for name in ("ambiguous", "UNKNOWN") if name in table.headings]
    is_in_company = doubtful and (found or table.headings.spelled("[ks]__.+"))
    return [*found, *(doubtful if is_in_company else ()), *closing_totals(table)]


def _share_a_scale(values: np.ndarray) -> bool:
    """Whether these are very many numbers, or many positive ones in what may be one unit."""
    if not _SEVERAL_VARIABLES <= values.shape[1] < _MANY_VARIABLES:
        return values.shape[1] >= _MANY_VARIABLES
    low, high = np.quantile(row_medians(values.T), [0.05, 0.95])
    return bool(0 < high < 30 * low and is_whole(values).mean() < 0.05)


def _is_molecule(table: Table, j: int) -> bool:
    name = table.headings.names[j]
    limits = [highest for trait, highest in _HIGHEST.items() if suggests(name, trait)]
    if limits:
        return bool(row_medians(table.grid.numbers[None, :, j])[0] > limits[0])
    return suggests(name, _MOLECULE)
