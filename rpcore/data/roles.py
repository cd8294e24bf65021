"""What each column of a table is for. These are plain data, to be shown, edited and stored."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple, Self

from pydantic import TypeAdapter

VARIABLE_ROLES = "number", "category", "ordered"
ROLES = (*VARIABLE_ROLES, "label", "name", "subject", "batch", "time", "describes", "left out")


class Column(NamedTuple):
    """One of `ROLES`, and why.

    Attributes:
        categories: those of a category or of the label, in their order.
        gaps: the numbers that stand for a missing value.
    """

    role: str
    reason: str = ""
    categories: tuple[str, ...] = ()
    gaps: tuple[float, ...] = ()


NUMBERS = Column("number", "numbers")
DESCRIBES = Column("describes", "describes the samples")
CHOSEN, STATED, GUESSED = "your choice", "the file says so", "the likeliest label"
# Why a sample is set aside.
POOL, BLANK, INTERPOLATED = "pooled quality control", "blank", "interpolated row"


@dataclass(frozen=True, eq=False)
class Roles(Mapping[str, str]):
    """Every decision about a table. As a mapping, it gives each column's role.

    Attributes:
        columns: the columns that are anything but `NUMBERS`.
        set_aside: the reason for each sample that is not used, although it may have a class.
        subject: the columns that together name the subject. The label is among them where the
            subjects' numbers restart in each class.
        same_subject: the subject of each sample, where no column states it outright.
        stretches: where the rows form a series, the position at which each stretch of it begins.
        dependence: in words, how rows depend on each other, where only their values show it.
        kind: of the values; see `measurement_kind`.
        names: all the table's columns, in their order.
        questions: readings that the user may want to overrule. They are not stored.

    Example:
        >>> read_table("titanic.csv", "survived").roles["sex"]
        'category'
    """

    columns: dict[str, Column]
    set_aside: dict[str, str] = field(default_factory=dict)
    subject: tuple[str, ...] = ()
    same_subject: dict[str, str] = field(default_factory=dict, repr=False)
    stretches: tuple[int, ...] = ()
    dependence: str = ""
    kind: str = "none"
    names: Sequence[str] = field(default=(), repr=False)
    questions: tuple[Any, ...] = field(default=(), repr=False)

    def column(self, name: str) -> Column:
        return self.columns.get(name, NUMBERS)

    def __getitem__(self, name: str) -> str:
        if name not in self.columns and name not in self._known:
            raise KeyError(name)
        return self.column(name).role

    def __iter__(self) -> Iterator[str]:
        return iter(self.names or self.columns)

    def __len__(self) -> int:
        return len(self.names or self.columns)

    @cached_property
    def _known(self) -> set[str]:
        return set(self.names)

    def having(self, *roles: str) -> list[str]:
        """The columns with any of these roles, but for plain numbers."""
        return [name for name, column in self.columns.items() if column.role in roles]

    @property
    def label(self) -> str:
        return self.having("label")[0]

    def record(self) -> dict[str, Any]:
        """What JSON can hold. Columns that are alike share one entry."""
        alike = defaultdict(list)
        for name, column in self.columns.items():
            alike[column].append(name)
        columns = [{"names": names} | _filled(column._asdict()) for column, names in alike.items()]
        others = "set_aside", "subject", "same_subject", "stretches", "dependence", "kind"
        return {"columns": columns} | _filled({key: getattr(self, key) for key in others})

    @classmethod
    def from_record(cls, record: Mapping[str, Any], names: Sequence[str] = ()) -> Self:
        """The roles that `record` wrote. Raises a ValueError if they are damaged."""
        columns: dict[str, dict] = {}
        for part in record["columns"]:
            if part["role"] not in ROLES:
                raise ValueError(f"There is no role {part['role']!r}.")
            fields = {key: value for key, value in part.items() if key != "names"}
            columns |= dict.fromkeys(part["names"], fields)
        return TypeAdapter(cls).validate_python({**record, "columns": columns, "names": names})


def _filled(entries: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in entries.items() if value}
