"""A browser's uploads, with the user's corrections to how they are read."""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields, replace
from typing import Any, Self

from rpcore.analysis import Choices
from rpcore.data.reading import Layout, Upload

Options = tuple[tuple[str, Any], ...]

LAYOUT_OPTIONS = {*(each.name for each in fields(Layout)), "names_from"}
_BY_NAME = "roles", "gaps", "renames"  # options that hold a value for each column or class


def _with(options: Options, name: str, value: Any) -> Options:
    """Dicts and lists become tuples, so that a draft can be the key of its results."""
    if name in _BY_NAME and value is not None:
        given = {key: tuple(v) if isinstance(v, list) else v for key, v in dict(value).items()}
        value = list((dict(dict(options).get(name, ())) | given).items())
    value = tuple(value) or None if isinstance(value, list) else value
    changed = dict(options) | {name: value}
    return tuple(sorted(item for item in changed.items() if item[1] is not None))


@dataclass(frozen=True)
class Draft:
    """A table and what describes it. It may not be readable yet.

    Attributes:
        layout, roles: the keywords of `load_table` and of `make_dataset` that the user has set.
    """

    table: Upload | None = None
    labels: Upload | None = None
    variables: Upload | None = None
    layout: Options = ()
    roles: Options = ()

    @property
    def uploads(self) -> dict[str, Upload]:
        held = {"table": self.table, "labels": self.labels, "variables": self.variables}
        return {job: upload for job, upload in held.items() if upload}

    @property
    def keywords(self) -> dict[str, Any]:
        """`roles`, as `make_dataset` takes them."""
        return {name: dict(value) if name in _BY_NAME else value for name, value in self.roles}

    def choosing(self, **keywords: Any) -> Self:
        """With these options of the reader. None leaves one to the reader again."""
        options = {"layout": self.layout, "roles": self.roles}
        for name, value in keywords.items():
            if name in ("label", "gap_labels_as_class"):
                options["roles"] = _with(options["roles"], "classes", None)
            kind = "layout" if name in LAYOUT_OPTIONS else "roles"
            options[kind] = _with(options[kind], name, value)
        return replace(self, layout=options["layout"], roles=options["roles"])


@dataclass(frozen=True)
class Files:
    """The study is `project` if there is one, and otherwise `study`.

    Attributes:
        example: the simulated study, once the user has changed how it is read.
        trimming: only roles: what to leave out of the project's data.
        unused: files that have no job, such as a table that another has replaced.
        defaults: the choices of a project whose original file is now the study.
        before: the files and the controls before the last change.
    """

    study: Draft = Draft()
    example: Draft = Draft()
    project: Upload | None = None
    trimming: Draft = Draft()
    model: Upload | None = None
    new_samples: Draft = Draft()
    cohort: Draft = Draft()
    unused: tuple[Upload, ...] = ()
    is_positive_chosen: bool = False
    defaults: Choices = field(default_factory=Choices, compare=False)
    before: "tuple[Files, Mapping[str, list[str]]] | None" = field(default=None, compare=False)

    @property
    def uploads(self) -> set[Upload]:
        drafts = self.study, self.new_samples, self.cohort
        held = [file for draft in drafts for file in draft.uploads.values()]
        return set(filter(None, [self.project, self.model, *self.unused, *held]))

    @property
    def n_bytes(self) -> int:
        earlier = self.before[0].uploads if self.before else set()
        return sum(len(upload.data) for upload in self.uploads | earlier)
