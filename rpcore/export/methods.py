"""The methods of one analysis, in paragraphs that a paper can take, with their references.

Each step and each result supplies its own `methods_sentence`, so that none can be left out.
"""

import tomllib
from importlib.metadata import version
from pathlib import Path

from rpcore.data.words import counted, quoted
from rpcore.ensemble.recipe import Recipe
from rpcore.evaluation.fitting import steps_of
from rpcore.export.findings import Findings
from rpcore.importance.result import Importance
from rpcore.variables.sentences import methods_sentence as list_methods

LIBRARIES = "rpcore", "numpy", "scipy", "scikit-learn", "pandas", "numba"
REFERENCES = tomllib.loads(Path(__file__).with_name("references.toml").read_text("utf-8"))


def _data(findings: Findings) -> list[str]:
    data, table, covariates = findings.data, findings.folds.data, findings.folds.covariates
    counts = ", ".join(f"'{name}' {count:,}" for name, count in table.class_counts.items())
    columns = data.roles.columns if data.roles else {}
    coded = [name for name, column in columns.items() if column.gaps]
    return [
        f"The data were {len(table.y):,} samples of {counted(len(table.variables), 'variable')}, "
        f"with '{data.label}' as the class ({counts}).",
        f"Codes for a missing value were read as such in {quoted(coded)}." * bool(coded),
        data.dependence,
        f"The analysis was adjusted for {quoted(covariates.names)}." * bool(covariates),
    ]


def _classifier(findings: Findings) -> list[str]:
    """A classifier of the user's own is also given as Python prints it, with all its settings."""
    steps = [step for _, step in steps_of(findings.estimator)]
    sentences = [step.methods_sentence() for step in steps if hasattr(step, "methods_sentence")]
    is_own = not isinstance(findings.keywords.get("model", "auto"), str | Recipe)
    return [*sentences, f"The classifier was {findings.method}." * is_own]


def methods(findings: Findings) -> tuple[list[str], list[str]]:
    """The paragraphs, and the references that they cite."""
    matters = findings.matters
    parts = [_data(findings) + _classifier(findings), [findings.evaluation.methods_sentence()]]
    if matters:
        level = matters.importance.attrs["level"]
        parts.append([list_methods(matters.ranking)])
        parts.append([Importance(matters.importance).methods_sentence(level)])
    others = matters and matters.panel, findings.added, findings.curve, *findings.validations
    parts.append([each.methods_sentence() for each in others if each])
    versions = ", ".join(f"{name} {version(name)}" for name in LIBRARIES)
    parts.append([f"The seed was {findings.keywords['random_state']}. Software: {versions}."])
    paragraphs = [" ".join(filter(None, part)) for part in parts if any(part)]
    text = " ".join(paragraphs)
    cited = [f"{work}. {place}." for work, place in sorted(REFERENCES.items()) if work in text]
    return paragraphs, cited
