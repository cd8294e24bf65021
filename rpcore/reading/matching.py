"""Which names of two lists mean the same sample."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import product, takewhile

import numpy as np

from rpcore.reading.names import fold_heading, positions, without_ending, without_folder

# A number without its leading zeros, or letters up to a capital as in "ctrlAligned".
_WORD = re.compile(r"0*(\d+)|((?:[^\W\d_](?!(?<=[a-z])[A-Z]))*[^\W\d_])")
# What may differ between the affixes of two samples: nothing, a number as in WT1_S7_L001, or the
# class as in "F1: ctrl".
_VARYING = "$^", r"\d+", r"(?<=\t)\W*[^\W\d_]{2}.*"


def n_matched(rows: np.ndarray) -> int:
    """How many different names a matching has found."""
    return len(np.unique(rows[rows >= 0]))


def most_matched(ours: list[str], theirs: list[str]) -> int:
    """How many of our first names match. Numbers lie inside any names, so they match only whole."""
    count = n_matched(match_directly(ours[:3000], theirs))
    is_settled = count > 1 or "".join(theirs).isdigit()
    return count if is_settled else n_matched(match_by_affix(ours[:500], theirs))


def loose(name: str) -> str:
    """A sample's name without what R, spreadsheets and typists do to it: X01.a and 1A are alike."""
    return re.sub(r"^x (?=\d)", "", " ".join(_words(fold_heading(without_ending(name)))))


def match_directly(ours: list[str], theirs: list[str]) -> np.ndarray:
    """For each of our names, the first position of its like among theirs, or -1."""
    best, sizes = positions(ours, theirs), [len(set(ours)), len(set(theirs))]
    for spell in loose, lambda name: loose(without_folder(name)):
        if n_matched(best) < min(sizes):
            spelled = [list(map(spell, names)) for names in (ours, theirs)]
            if [len(set(names)) for names in spelled] == sizes:
                best = max(best, positions(*spelled), key=n_matched)
    return best


def match_by_affix(ours: list[str], theirs: list[str]) -> np.ndarray:
    """As `match_directly`, where one side adds a prefix or a suffix to all its names."""
    for names in dict.fromkeys([tuple(theirs), _stripped(theirs)]):
        if found := _embedded(ours, names):  # endings such as _1 and _2 are repeats of a sample
            return np.select([rows >= 0 for rows in found], found, -1)
    found = _embedded(theirs, ours)
    return positions(ours, [ours[i] if i >= 0 else "" for i in found[0]] if found else [])


def _words(name: str) -> tuple[str, ...]:
    return tuple((number or letters).lower() for number, letters in _WORD.findall(name))


def _stripped(names: list[str]) -> tuple[str, ...]:
    """The names without their folders, and without the last words that they all share."""
    parts = [re.split(r"(?=[\W_])", without_folder(name))[::-1] for name in names]
    end = len(list(takewhile(lambda words: len(set(words)) == 1, zip(*parts, strict=False))))
    return tuple("".join(words[end:][::-1]) for words in parts)


def _embedded(long: Sequence[str], short: Sequence[str]) -> list[np.ndarray]:
    """For each affix that surrounds many short names, the fullest first: each long name's row."""
    best, most = list[dict[int, int]](), 1
    # Folders may differ from sample to sample, or be all that tells the samples apart.
    for names in dict.fromkeys([tuple(map(without_folder, long)), tuple(long)]):
        places = list(_places(names, short))
        for varying in _VARYING:
            found: dict[str, dict[int, int]] = defaultdict(dict)
            for i, row, affix in places:
                found[re.sub(varying, "#", affix)][i] = row
            counted = [(len(set(rows.values())), rows) for rows in found.values()]
            counted.sort(key=lambda pair: -pair[0])
            if counted and counted[0][0] > most:
                most, first = counted[0]
                # In S3_S1_L001, either number may be the sample's.
                rivals = (pair for n, rows in counted if n == most for pair in rows.items())
                is_clear = all(first.get(i, row) == row for i, row in rivals)
                best = [rows for n, rows in counted if is_clear and 2 * n > most]
    return [np.array([rows.get(i, -1) for i in range(len(long))]) for rows in best]


def _places(long: Sequence[str], short: Sequence[str]) -> Iterator[tuple[int, int, str]]:
    """The positions of a long name and of a short one among its words, and what surrounds it."""
    uses = Counter(map(_words, set(short)))  # CD4+ and CD4- have the same words
    row_of = {_words(name): row for row, name in reversed(list(enumerate(short)))}
    sizes = {len(words) for words in uses} - {0}
    for i, name in enumerate(long):
        words, spans = _words(name), list(_WORD.finditer(name))
        for start, size in product(range(len(words)), sizes):
            inner = words[start : start + size]
            if len(inner) == size < len(words) and uses[inner] == 1:
                parts = name[: spans[start].start()], name[spans[start + size - 1].end() :]
                yield i, row_of[inner], "\t".join(part.strip(" ._-:") for part in parts)
