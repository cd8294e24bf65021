"""Comparing, telling apart and quoting names, and what a column's name says of its role."""

import difflib
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence

from rpcore.data.dataset import DataError

_SUBJECT = "subject|subj|patient|participant|person|individual|donor|volunteer|animal|mouse|rat"
_SUBJECT += "|usubjid|pid|mrn"
_SERIAL = "id|identifier|no|nr|num|number|code|name"
SUBJECT_NAME = re.compile(rf"({_SUBJECT})s?( ?({_SERIAL}))?")
IDENTIFIER_NAME = re.compile(
    rf"({_SUBJECT}|sample|specimen|record|row|obs|observation|file)s?( ?({_SERIAL}))?"
    r"|(.* )?(id|identifier)|id (no|number)|case (no|number)|idx|index|name|unnamed 0"
)
OUTCOME_NAME = re.compile(r"(.* )?(class|classes|label|labels|target|outcome|diagnosis)")
LABEL_NAME = re.compile(
    OUTCOME_NAME.pattern + r"|(.* )?(groups?|status|condition|phenotype|type|category)"
    r"|y|dx|disease|response|treatment|genotype|subtype"
)
SERIAL_NAME = re.compile(rf"{_SERIAL}|case|serial|barcode|accession")
BATCH = "batch|plate|run|lane|chip|slide|lot|site|cent(?:er|re)|cohort|operator|instrument"
BATCH_NAME = re.compile(rf"({BATCH})( ?({_SERIAL}))?|(run|injection) order|(.* )?date")
COVARIATE_NAME = re.compile(rf"sex|gender|smok\w+( status)?|age( group)?|{BATCH_NAME.pattern}")
ANNOTATION_NAME = re.compile(
    r"chr|chrom(osome)?|start|end|stop|position|(gene |effective )?len(gth)?|entrez.*"
    r"|(row |average )?(m ?z|mass|rt|retention time)( min)?"
)
VARIABLE_NAME = re.compile(
    r"(gene|probe|probeset|feature|variable|metabolite|protein|compound)s?( (id|name|symbol))?"
    r"|id ref"
)


def suggests(name: str, role: re.Pattern[str]) -> bool:
    """Whether the words of `MouseID`, `mouse_id` or `Mouse id.` fit the role."""
    words = re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name))
    return role.fullmatch(" ".join(words).lower()) is not None


def tidy(text: str) -> str:
    return unicodedata.normalize("NFC", " ".join(text.split()))


def fold(text: str) -> str:
    """The form in which spellings of one name are equal."""
    return unicodedata.normalize("NFKC", tidy(text)).casefold()


def heading(name: str) -> str:
    """Folded, and without the .0 that pandas adds to a whole number and a spreadsheet drops."""
    return re.sub(r"^(\d+)\.0+$", r"\1", fold(name))


def without_extension(name: str) -> str:
    """Instruments and pipelines name a sample by its file."""
    return re.sub(r"(?i)(\.(sorted|bam|cel|fastq|fq|gz|raw|mzx?ml|cdf|fcs|txt|csv))+$", "", name)


def distinct(names: Iterable[str], taken: Iterable[str] = ()) -> list[str]:
    """Number the repeats: a, a (2), a (3)."""
    names = list(names)
    used = set(taken)
    reserved = used | set(names)
    copies: Counter[str] = Counter()
    result = []
    for name in names:
        new = name
        while new in (used if new == name else reserved):
            copies[name] += 1
            new = f"{name} ({copies[name] + 1})"
        used.add(new)
        result.append(new)
    return result


def find(name: str, options: Sequence[str], what: str) -> str:
    """The option that the user means by `name`."""
    name = str(name)
    if name in options:
        return name
    folded = fold(name)
    alike = [option for option in options if fold(option) == folded]
    if len(alike) == 1:
        return alike[0]
    close = alike or difflib.get_close_matches(name, options) or options
    raise DataError(f'There is no {what} "{name}". Choose another, such as {listing(close)}.')


def listing(names: Iterable[str], most: int = 5) -> str:
    names = list(names)
    shown = ", ".join(f'"{n[:60]}…"' if len(n) > 60 else f'"{n}"' for n in names[:most])
    return shown if len(names) <= most else f"{shown} and {len(names) - most:,} more"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
