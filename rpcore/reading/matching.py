"""Which names of two lists mean the same sample."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import product, takewhile

import numpy as np

from rpcore.reading.names import heading, positions, without_extension, without_folder

# A number without its leading zeros, or letters up to a capital as in "ctrlAligned".
_WORD = re.compile(r"0*(\d+)|((?:[^\W\d_](?!(?<=[a-z])[A-Z]))*[^\W\d_])")


def _words(name: str) -> tuple[str, ...]:
    return tuple((number or letters).lower() for number, letters in _WORD.findall(name))


def loose(name: str) -> str:
    """A sample name without what R, spreadsheets and typists do to it: X01.a and 1A are alike."""
    return re.sub(r"^x (?=\d)", "", " ".join(_words(heading(without_extension(name)))))


def shared(rows: np.ndarray) -> int:
    return len(np.unique(rows[rows >= 0]))


def match_directly(ours: list[str], theirs: list[str]) -> np.ndarray:
    """For each of our names, the first position of its like among theirs, or -1."""
    best = positions(ours, theirs)
    for spell in (loose, lambda name: loose(without_folder(name))):
        if shared(best) == min(len(set(ours)), len(set(theirs))):
            break
        spelled = [list(map(spell, names)) for names in (ours, theirs)]
        if [len(set(names)) for names in spelled] == [len(set(ours)), len(set(theirs))]:
            best = max(best, positions(*spelled), key=shared)
    return best


def match_by_affix(ours: list[str], theirs: list[str]) -> np.ndarray:
    """As `match_directly`, where one side adds a prefix or suffix to all names."""
    for names in dict.fromkeys([tuple(theirs), _stripped(theirs)]):
        if found := _embedded(ours, names):  # endings such as _1 and _2 are repeats of a sample
            return np.select([rows >= 0 for rows in found], found, -1)
    for back in _embedded(theirs, ours):
        return positions(ours, [ours[i] if i >= 0 else "" for i in back])
    return np.full(len(ours), -1)


def _stripped(names: list[str]) -> tuple[str, ...]:
    """Without the folder, and the words at the end that all names share."""
    parts = [re.split(r"(?=[\W_])", without_folder(name))[::-1] for name in names]
    end = len(list(takewhile(lambda words: len(set(words)) == 1, zip(*parts, strict=False))))
    return tuple("".join(words[end:][::-1]) for words in parts)


def _embedded(long: Sequence[str], short: Sequence[str]) -> list[np.ndarray]:
    """For each affix that surrounds many short names, the fullest first: each long name's row."""
    best: dict[str, dict[int, int]] = {}
    most = 1
    # Folders may differ from sample to sample, or be all that tells the samples apart.
    for names in dict.fromkeys([tuple(map(without_folder, long)), tuple(long)]):
        places = list(_places(names, short))
        # A sequencer or an instrument also numbers the files: WT1_S7_L001.
        for ignored in "$^", r"\d+", r"(?<=\t)\W*[^\W\d_]{2}.*":  # or adds its class: "F1: ctrl"
            found: dict[str, dict[int, int]] = defaultdict(dict)
            for i, row, affix in places:
                found[re.sub(ignored, "#", affix)][i] = row
            counts = {affix: len(set(rows.values())) for affix, rows in found.items()}
            ranked = sorted(found, key=counts.__getitem__, reverse=True)
            if ranked and counts[ranked[0]] > most:
                most, first = counts[ranked[0]], found[ranked[0]]
                best = {affix: found[affix] for affix in ranked if 2 * counts[affix] > most}
                # In S3_S1_L001, either number may be the sample's.
                rivals = (found[affix].items() for affix in ranked if counts[affix] == most)
                if any(first.get(i, row) != row for rows in rivals for i, row in rows):
                    best = {}
    return [np.array([rows.get(i, -1) for i in range(len(long))]) for rows in best.values()]


def _places(long: Sequence[str], short: Sequence[str]) -> Iterator[tuple[int, int, str]]:
    """The positions of a long name and of a short one among its words, and what surrounds it."""
    uses = Counter(map(_words, set(short)))  # CD4+ and CD4- have the same words
    row_of = {_words(name): row for row, name in reversed(list(enumerate(short)))}
    sizes = {len(words) for words in uses} - {0}
    for i, name in enumerate(long):
        words = _words(name)
        for start, size in product(range(len(words)), sizes):
            inner = words[start : start + size]
            if len(inner) == size < len(words) and uses[inner] == 1:
                spans = list(_WORD.finditer(name))
                parts = name[: spans[start].start()], name[spans[start + size - 1].end() :]
                yield i, row_of[inner], "\t".join(part.strip(" ._-:") for part in parts)
