"""A browser's uploads, with the user's corrections to how they are read."""

from dataclasses import dataclass, fields, replace
from typing import Any, Self

from rpcore.data.reading import Upload

Options = tuple[tuple[str, Any], ...]


def _with(options: Options, name: str, value: Any) -> Options:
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
        return {role: upload for role, upload in held.items() if upload}

    def with_layout(self, name: str, value: Any) -> Self:
        return replace(self, layout=_with(self.layout, name, value))

    def with_role(self, name: str, value: Any) -> Self:
        roles = self.roles
        if name in ("label", "gap_labels_as_class"):
            roles = _with(roles, "classes", None)
        return replace(self, roles=_with(roles, name, value))


@dataclass(frozen=True)
class Files:
    """The study is `project` if there is one, and otherwise `study`."""

    study: Draft = Draft()
    example: Draft = Draft()  # the simulated study, once the user has changed how it is read
    project: Upload | None = None
    trimming: Draft = Draft()  # only roles: what to leave out of the project's data
    model: Upload | None = None
    new_samples: Draft = Draft()
    cohort: Draft = Draft()

    @property
    def n_bytes(self) -> int:
        held = [getattr(self, each.name) for each in fields(self)]
        uploads = [u for x in held for u in (x.uploads.values() if isinstance(x, Draft) else [x])]
        return sum(len(upload.data) for upload in uploads if upload)
