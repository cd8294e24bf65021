"""Give every column a role, with its reason. This is the only step that guesses at meaning.

Each rule looks at the columns that have no role yet, so the plainest rules go first.
"""

from dataclasses import replace

import numpy as np
import pandas as pd

from rpcore.data.dependence import find_dependence
from rpcore.data.kinds import evenly, is_axis, measurement_kind, row_medians
from rpcore.data.roles import CHOSEN, DESCRIBES, INTERPOLATED, VARIABLE_ROLES, Column, Roles
from rpcore.parallel import check_cancelled
from rpcore.reading.blocks import ALL_BLOCKS, blocks_by_shape
from rpcore.reading.framed import SUMS_UP
from rpcore.reading.grid import as_slice, counts_up, is_whole
from rpcore.reading.names import PATTERNS, VOCABULARY, find, listing, matches, words_of
from rpcore.reading.table import Field, identifiers
from rpcore.roles import batches, leaks, subjects
from rpcore.roles.apply import BY_CHOICE, FREE_TEXT, order_in_time
from rpcore.roles.categories import as_category, category_values
from rpcore.roles.proposal import Proposal


def propose(proposal: Proposal) -> Roles:
    """Follow the rules. Raises a Question where two readings are likely and neither is safer."""
    proposal.check_classes()
    for rule in find_design, _find_names, _find_measurements, _find_categories, leaks.find_gaps:
        check_cancelled()
        rule(proposal)
    order = sorted(proposal.columns, key=proposal.table.headings.index.get_loc)
    columns = {name: proposal.columns[name] for name in order}
    roles = Roles(columns, proposal.set_aside, proposal.subject, proposal.same_subject)
    if not roles.subject and proposal.wishes.group is not False:
        roles = _with_dependence(proposal, roles)
    names, questions = proposal.table.columns, tuple(proposal.questions)
    return replace(roles, kind=proposal.kind, names=names, questions=questions)


def find_design(proposal: Proposal) -> None:
    """Give the roles that the user or the format states, and then batches, times and subjects."""
    table, wishes, group = proposal.table, proposal.wishes, proposal.wishes.group
    chosen = dict.fromkeys(wishes.keep) | dict.fromkeys(wishes.leave_out, "left out") | wishes.roles
    for name, role in chosen.items():
        column = BY_CHOICE if role == "left out" else Column(role or "number", CHOSEN)
        if role in ("category", "ordered") or not (role or table[name].is_numeric):
            column = as_category(table[name], proposal.used, column if role else None)
        proposal.give([name], column)
    for name, column in table.stated.items():
        proposal.give([name] if column.role in ("left out", "batch") else [], column)
    summaries = list(table.names[matches(table.headings.text, PATTERNS["summary_row"])])
    # Early HTSeq and MetaPhlAn 3 use words that are summaries only in such company.
    doubtful = [name for name in ("ambiguous", "UNKNOWN") if name in table]
    is_in_company = doubtful and (summaries or matches(table.headings.text, "[ks]__.+").any())
    proposal.give(summaries + (doubtful if is_in_company else []), SUMS_UP)
    if not isinstance(group, bool | None):
        proposal.subject = (group,) if isinstance(group, str) else tuple(group)
        proposal.give(proposal.subject, subjects.SUBJECT)
        proposal.same_subject = subjects.stems_in(table, table[proposal.subject[0]], is_chosen=True)
    headed = table.named("batch", "batch_if_coded", "order", "clock")
    for field in proposal.without_role([*headed, *table.texts(200)]):
        if found := batches.batch_or_time(table, field):
            proposal.give([field.name], found)
        if found == batches.SORTED_TIME:
            text = f'The rows are sorted by "{field.name}", which is left out. Is it a measurement?'
            _ask_role(proposal, text, [field.name], {"Yes": "number", "No": "left out"})
    if group in (None, True):
        subjects.find_subjects(proposal)


def _ask_role(proposal: Proposal, text: str, names: list[str], roles: dict[str, str]) -> None:
    proposal.ask(text, {key: {"roles": dict.fromkeys(names, role)} for key, role in roles.items()})


def _find_names(proposal: Proposal) -> None:
    """Find row numbers, identifiers and counters, and take what the format says of the samples."""
    table, n = proposal.table, len(proposal.table)
    whole = [] if table.is_matrix else subjects.whole_numbers(proposal)
    # In a few rows, a measurement can count up by chance.
    counting = [f.name for f in whole if counts_up(f.numbers) and (n >= 6 or f.at == 0)]
    proposal.give(counting, Column("name", "row number"))
    for field in identifiers(table):
        # A "store ID" that has a few values is a category.
        is_few = field.n_distinct <= 2 or (field.suggests("code") and field.n_distinct**2 < n)
        if not is_few or field.name in table.stated:
            proposal.give([field.name], Column("name", "identifier"))
    for field in proposal.without_role(whole):
        is_key = subjects.is_key(table, field) and field.n_distinct >= 30
        # Further right, whole numbers that never repeat are more often ranks.
        if (field.at < 5 and _never_ties(field)) or (is_key and field.n_distinct == n):
            proposal.give([field.name], Column("name", "never repeats, as a serial number"))
        elif is_key and any(field.n_distinct <= table[s].n_distinct for s in proposal.subject[:1]):
            proposal.give([field.name], Column("describes", "groups the subjects"))
    for field in table.named("replicate") if not table.is_matrix else ():
        if field.n_distinct <= len(proposal.y) / 4 and 0 not in field.numbers:
            proposal.give([field.name], DESCRIBES)
    for name, column in table.stated.items():
        proposal.give([name] if column.role == "describes" else [], column)


def _never_ties(field: Field) -> bool:
    """Whether whole numbers all differ, although they lie so close that measurements would tie.

    As in the birthday problem, n values with a median step of m would have about n / 3m ties.
    """
    steps = np.diff(np.sort(field.numbers[:5000]))
    return bool(len(steps) and steps.min() > 0 and len(steps) / (3 * np.median(steps)) > 6)


def _find_measurements(proposal: Proposal) -> None:
    """Set the measurements apart from the other numbers, and tell their kind."""
    table, names, asked = proposal.table, proposal.table.names, proposal.table.layout.block
    for name, column in leaks.idle_columns(table, proposal.used).items():
        proposal.give([name], column)
    # Beside a spectrum or a list of taxa, the few other numbers are about the samples.
    on_axis = matches(table.headings.text, r"-?\d+([.,]\d+)?") & proposal.free
    is_spectrum = on_axis.sum() > 20 and is_axis(names[on_axis])
    block = on_axis if is_spectrum else matches(table.headings.text, PATTERNS["taxon"])
    if block.sum() > max(5, 0.7 * proposal.free.sum()) and (is_spectrum or not table.is_matrix):
        proposal.give(names[proposal.free & ~block], DESCRIBES)
    # Among thousands of columns a few odd ones matter little, and the search for blocks is slow.
    if table.layout.samples_in == "rows" and asked != ALL_BLOCKS and (asked or len(names) < 5000):
        _choose_block(proposal, asked)
    separating = leaks.find_leaks_in_numbers(proposal)
    named = proposal.without_role(table.named("any_trait") if not table.is_matrix else [])
    traits = [field.at for field in named if field.is_numeric and not _is_molecule(field)]
    others = proposal.free & ~np.isin(np.arange(len(names)), traits)
    rows = np.flatnonzero(proposal.used)[evenly(len(proposal.y), 400)]
    values = table.grid.numbers[as_slice(rows)][:, as_slice(others)]
    if others.sum() > len(traits):
        proposal.kind = measurement_kind(values, names=names[others])
    if proposal.kind != "none":
        proposal.give(names[traits], Column("describes", "a trait beside counts or intensities"))
    proposal.is_assay = table.is_matrix or proposal.kind != "none" or _share_a_scale(values)
    if separating:
        text = f"The classes are separated perfectly by {listing(separating)}. That is a finding "
        text += "only for what was measured, and not derived from the label."
        roles = {"Measured": "number", "It follows from the label": "left out"}
        _ask_role(proposal, text, separating, {} if proposal.is_assay else roles)


def _choose_block(proposal: Proposal, wanted: str | None) -> None:
    """Keep the block that the user wants. Else ask, where some numbers may be no measurements.

    That is so if the file looks like an instrument's export, or if numbers lie outside a block.
    """
    table, roles, wishes = proposal.table, proposal.columns, proposal.wishes
    headings = {int(j): table.names[j] for j in np.flatnonzero(table.grid.n_words < len(table) / 2)}
    blocks = blocks_by_shape(headings, table.grid.numbers[:1000])
    if wanted is not None:
        own = list(blocks[find(wanted, list(blocks), "block of columns")])
        return proposal.give(np.delete(table.names, own), Column("left out", "outside the block"))
    # Instruments write their settings, unused fields and the time, but no age or weight.
    traits = [j for j in table.headings.where("any_trait") if proposal.free[j]]
    idle = [n for n, role in roles.items() if role in (leaks.EMPTY, leaks.CONSTANT)]
    signs = sum(table[n].numbers[0] != 0 for n in idle) + (batches.TIME in roles.values())
    is_export = signs > 2 and not (traits or wishes.roles or wishes.leave_out)
    # They also write an analyte's columns side by side, whereas features go by their statistic.
    # Where rows are only numbered, as in a survey, a few crossed headings are no such sign.
    starts, best = [min(block) for block in blocks.values()], next(iter(blocks.values()), {})
    is_likely = len(best) > (5 if table.index[0].isdigit() else 2) and np.ptp(starts) <= len(best)
    outside = [int(j) for j in np.flatnonzero(proposal.free) if j not in best and j not in traits]
    if (is_export or (is_likely and outside)) and not (table.is_matrix or table.layout.format):
        text = "Is every variable a measurement? Give any error, timing or setting the role 'left "
        text += f"out'. Check {listing(table.names[starts if starts[1:] else outside or [*best]])}."
        ways = {f'Keep those like "{table.names[min(b)]}"': {"block": t} for t, b in blocks.items()}
        proposal.ask(text, (ways if outside else {}) | {"Keep all": {"block": ALL_BLOCKS}})


def _is_molecule(field: Field) -> bool:
    """Whether a column that is headed like a trait is a gene's or a metabolite's."""
    highest = VOCABULARY["highest"].get(words_of(field.name), np.inf)
    return field.suggests("molecule") or row_medians(field.numbers[None])[0] > highest


def _share_a_scale(values: np.ndarray) -> bool:
    """Whether these are very many numbers, or many positive ones in what may be one unit."""
    if not 30 <= values.shape[1] < 200:
        return values.shape[1] >= 200
    low, high = np.quantile(row_medians(values.T), [0.05, 0.95])
    return bool(0 < high < 30 * low and is_whole(values).mean() < 0.05)


def _find_categories(proposal: Proposal) -> None:
    """Text that repeats is a category, and so are whole numbers that are headed as codes."""
    table, coded = proposal.table, [] if proposal.is_assay else proposal.table.named("code")
    stated = {field.name: Column("category", "codes") for field in coded if field.is_whole}
    stated |= {name: c for name, c in table.stated.items() if c.role in VARIABLE_ROLES}
    for field in proposal.without_role([*table.texts(), *table.fields(stated)]):
        if field.n_distinct > min(1000, max(2, pd.notna(field.values).sum() / 2)) + 2:
            role = Column("name", "identifier") if field.is_numeric else FREE_TEXT
        else:
            role = as_category(field, proposal.used, stated.get(field.name))
            if leaks.gives_label_away(category_values(field, role)[proposal.used], proposal.y):
                role = leaks.GIVES_LABEL
            elif proposal.is_assay and not field.is_numeric:
                role = Column("describes", "text beside an assay's measurements")
            elif leaks.gaps_give_label_away(field, proposal):
                role = leaks.GAPS_GIVE_LABEL
        proposal.give([field.name], role)


def _with_dependence(proposal: Proposal, roles: Roles) -> Roles:
    """Where no column names the subjects, the values may show that rows belong together."""
    table, rows = proposal.table, order_in_time(proposal.table, roles, proposal.used)
    given = [name for name, role in roles.columns.items() if role == leaks.GIVES_LABEL][:20]
    strata = [table[n].codes[rows] for n in roles.having("category", "ordered", "batch") + given]
    sorting = [n for n, c in roles.columns.items() if c == batches.SORTED_TIME or c.gaps]
    at = np.flatnonzero(proposal.free | table.headings.index.isin(sorting))
    at = at[:: len(at) // max(20, min(1000, 2_000_000 // len(rows))) + 1]
    y = pd.factorize(proposal.labels.codes[rows])[0]
    found = find_dependence(table.grid[:, at][rows].numbers, y, strata, proposal.kind == "spectra")
    if found.description:
        text = "The rows seem to depend on each other, and the verdict allows for that."
        proposal.ask(text, {"Treat them as independent": {"group": False}})
    aside = roles.set_aside | dict.fromkeys(table.index[rows[found.interpolated]], INTERPOLATED)
    sets = {table.index[i]: f"set {k + 1}" for i, k in zip(rows, found.clusters, strict=False)}
    return Roles(roles.columns, aside, (), sets, found.stretches, found.description)
