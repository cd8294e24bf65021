"""Age, sex and the like beside counts or intensities, whose scale they do not share."""

import numpy as np

from rpcore.data.kinds import measurement_kind, row_medians
from rpcore.data.reading.table import Table
from rpcore.data.reading.vocabulary import Role, suggests

_MOLECULE = (
    r"(.* )?(protein|peptide|gene|hormone|receptor|factor|globulin|molecular|homolog|determining"
    r"|peak|[a-z]{4,}ase)s?( .*)?"
)
# These also name genes and metabolites, whose typical values may be beyond any such trait's.
_HIGHEST = {"sex": 2, "rin": 10, "bmi": 100, "age|pmi|race": 1000}
_JUDGED_ROWS = 2000


def trait_columns(table: Table, variables: np.ndarray, used: np.ndarray) -> list[str]:
    """The traits among the grid's `variables`, if the others are counts or intensities."""
    if table.layout.samples_in == "columns" and table.layout.format:
        return []
    named = table.headings.where(Role.ANY_TRAIT)
    traits = [j for j in named[variables[named]] if not _is_molecule(table, j)]
    others = variables & table.numeric
    others[traits] = False
    if not traits or others.sum() <= len(traits):
        return []
    rows = np.flatnonzero(used)[:: used.sum() // _JUDGED_ROWS + 1]
    kind = measurement_kind(table.grid.rows(rows).columns(others).numbers)
    return [] if kind == "none" else list(table.headings.names[traits])


def _is_molecule(table: Table, j: int) -> bool:
    name = table.headings.names[j]
    limits = [highest for role, highest in _HIGHEST.items() if suggests(name, role)]
    if limits:
        return bool(row_medians(table.grid.values(j)[None])[0] > limits[0])
    return suggests(name, _MOLECULE)
