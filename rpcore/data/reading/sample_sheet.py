"""Labels kept in a second file: a sample sheet, joined by name, or a CLS file, by position."""

import re
from collections.abc import Mapping

import numpy as np
import pandas as pd

from rpcore.data.dataset import DataError
from rpcore.data.reading.names import counted, fold, heading, listing, without_extension

_CLS = re.compile(r"\s*(\d{1,9})[ \t]+(\d+)[ \t]+1\s*#(.*)\n((?s:.*))")


def is_cls(data: bytes) -> bool:
    return re.match(rb"(\xef\xbb\xbf)?\s*\d+[ \t]+\d+[ \t]+1\s*#", data) is not None


def read_cls(text: str) -> list[str]:
    """The class of each sample in turn."""
    match = _CLS.fullmatch(text)
    if match is None or len(match[4].split()) != int(match[1]):
        raise DataError("Line 3 must hold as many labels as line 1 announces. Mend the CLS file.")
    names, labels = match[3].split(), match[4].split()
    codes = list(dict.fromkeys(labels))
    if set(codes) <= set(names):
        return labels
    if set(codes) <= {str(i) for i in range(len(names))}:
        return [names[int(code)] for code in labels]
    if len(codes) != len(names):
        raise DataError("Lines 2 and 3 name different numbers of classes. Mend the CLS file.")
    return [names[codes.index(code)] for code in labels]


def loose(name: str) -> str:
    """A sample name without what R and spreadsheets do to it: X01.a and 1-A are alike."""
    name = heading(without_extension(name))
    return re.sub(r"^x?0*(?=\d)", "", re.sub(r"[\W_]", ".", name))


def join(
    keys: Mapping[str, list[str]], sheet: pd.DataFrame, notes: list[str]
) -> tuple[str, str, np.ndarray]:
    """The table's and the sheet's name columns, and each sample's row of the sheet (-1: none)."""
    matches = []
    for spell in (str, loose):
        ours = {key: [spell(name) for name in names] for key, names in keys.items()}
        for column in sheet:
            theirs = [spell(name) for name in sheet[column]]
            known = set(theirs) - {""}
            if 2 * len(known) <= sum(map(bool, theirs)):
                continue
            for key, names in ours.items():
                if len(set(names)) < len(set(keys[key])):
                    continue
                shared = known.intersection(names)
                if 2 * len(shared) < min(len(known), len(set(names))) or not shared:
                    continue
                # Two columns of serial numbers match by chance; two of words do not.
                words = not all(name.isdigit() for name in shared)
                score = (words, len(shared), fold(key) == fold(column))
                matches.append((score, key, column, names, theirs))
    if not matches:
        ours_shown = listing(next(iter(keys.values())), 3) if keys else "no sample names"
        raise DataError(
            f"No column of the sample sheet matches the table, which has {ours_shown}. "
            "Give the samples the same names in both files."
        )
    _, key, column, names, theirs = max(matches, key=lambda match: match[0])
    row_of: dict[str, int] = {}
    for i, name in enumerate(theirs):
        first = row_of.setdefault(name, i)
        if first != i and name and name in names and not sheet.iloc[first].equals(sheet.iloc[i]):
            raise DataError(
                f'The sample sheet has different rows for "{sheet[column].iloc[i]}". Keep one.'
            )
    rows = np.array([row_of.get(name, -1) if name else -1 for name in names])
    notes.append(f'The sample sheet was joined by the names in its column "{column}".')
    if absent := [name for name, row in zip(keys[key], rows, strict=True) if row < 0]:
        notes.append(f"The sample sheet lacks {counted(len(absent), 'sample')}: {listing(absent)}.")
    if unused := len(set(theirs) - set(names) - {""}):
        notes.append(f"The table lacks {counted(unused, 'sample')} of the sample sheet.")
    return key, column, rows
