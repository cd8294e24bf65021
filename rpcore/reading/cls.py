"""A CLS file: the class of each sample of a matrix, in turn."""

import re

from rpcore.data.dataset import DataError, Question
from rpcore.reading.source import File, read_start, read_text

_CLS = re.compile(r"\s*(\d{1,9})[ \t]+(\d+)[ \t]+1\s*#(.*)\n((?s:.*))")


def is_cls(file: File) -> bool:
    return re.match(rb"(\xef\xbb\xbf)?\s*\d+[ \t]+\d+[ \t]+1\s*#", read_start(file)) is not None


def read_cls(file: File, order: str | None) -> tuple[list[str], bool]:
    """The classes, and whether `order` decided between two readings."""
    match = _CLS.fullmatch(read_text(file))
    if match is None or len(match[4].split()) != int(match[1]):
        raise DataError("Line 3 must hold as many labels as line 1 announces. Mend the CLS file.")
    names, labels = match[3].split(), match[4].split()
    codes = list(dict.fromkeys(labels))
    if set(codes) <= set(names):
        return labels, False
    readings = {}
    if len(codes) == len(names):
        readings["appearance"] = [names[codes.index(code)] for code in labels]
    if set(codes) <= {str(i) for i in range(len(names))}:
        readings["codes"] = [names[int(code)] for code in labels]
    if not readings:
        raise DataError("Lines 2 and 3 name different numbers of classes. Mend the CLS file.")
    first, *others = readings.values()
    if others in ([], [first]):
        return first, False
    if order is None:
        code = next(code for i, code in enumerate(codes) if code != str(i))
        gsea, gene_pattern = names[codes.index(code)], names[int(code)]
        raise Question(
            f"What does the code {code} mean in the CLS file? Programs differ in that.",
            {
                f'"{gsea}", as in GSEA': {"cls_order": "appearance"},
                f'"{gene_pattern}", as in GenePattern': {"cls_order": "codes"},
            },
        )
    return readings[order], True
