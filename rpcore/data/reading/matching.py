"""Which names of two lists mean the same sample."""

import re
from collections import Counter
from itertools import takewhile

import numpy as np

from rpcore.data.reading.names import heading, without_extension, without_folder

# What a block of columns may hold, the most fitting for a comparison of samples first.
_QUANTITIES = ["lfq", "normali[sz]ed", "area", "intensity|abundance|signal|beta", "height"]
_QUANTITIES += ["count|reads", "tpm|[fr]pkm|cpm|ibaq", "peptides|p.?val|detection"]
_TRIED_NAMES, _TRIED_AFFIXES = 20, 50


def loose(name: str) -> str:
    """A sample name without what R and spreadsheets do to it: X01.a and 1-A are alike."""
    return re.sub(r"^x?0*(?=\d)", "", _plain(heading(without_extension(name))))


def _plain(name: str) -> str:
    return re.sub(r"[\W_]", ".", name).lower()


def _positions(names: list[str], among: list[str]) -> np.ndarray:
    first = dict(zip(among[::-1], range(len(among))[::-1], strict=True)) | {"": -1}
    return np.array([first.get(name, -1) for name in names], dtype=int)


def shared(rows: np.ndarray) -> int:
    return len(np.unique(rows[rows >= 0]))


def match_directly(ours: list[str], theirs: list[str]) -> np.ndarray:
    """For each of our names, the first position of its like among theirs, or -1."""
    best = _positions(ours, theirs)
    for spell in (loose, lambda name: loose(without_folder(name))):
        if shared(best) == min(len(set(ours)), len(set(theirs))):
            break
        spelled = [list(map(spell, names)) for names in (ours, theirs)]
        if [len(set(names)) for names in spelled] == [len(set(ours)), len(set(theirs))]:
            best = max(best, _positions(*spelled), key=shared)
    return best


def match_by_affix(ours: list[str], theirs: list[str]) -> dict[str, np.ndarray]:
    """As `match_directly`, where one side adds a prefix or suffix to all names.

    There is one result for each block of our names, the most fitting first. A lone result has
    the key "".
    """
    for names in (theirs, _stripped(theirs)):
        if found := _embedded(ours, names):
            ranks = {title: _quantity(title) for title in found}
            if len(found) > 1 and min(ranks.values()) < len(_QUANTITIES):
                return {title: found[title] for title in sorted(found, key=ranks.__getitem__)}
            # Endings such as _1 and _2 are repeats of a sample, not other quantities.
            return {"": np.max(list(found.values()), axis=0)}
    for back in _embedded(theirs, ours).values():
        return {"": _positions(ours, [ours[i] if i >= 0 else "" for i in back])}
    return {}


def _quantity(title: str) -> int:
    fits = (i for i, pattern in enumerate(_QUANTITIES) if re.search(pattern, title, re.I))
    return next(fits, len(_QUANTITIES))


def _stripped(names: list[str]) -> list[str]:
    """Without the folder, and the words at the end that all names share."""
    parts = [re.split(r"(?=[\W_])", without_folder(name))[::-1] for name in names]
    end = len(list(takewhile(lambda words: len(set(words)) == 1, zip(*parts, strict=False))))
    return ["".join(words[end:][::-1]) for words in parts]


def _embedded(long: list[str], short: list[str]) -> dict[str, np.ndarray]:
    """For each prefix and suffix that surround many short names, where each long name's is."""
    best: dict[str, np.ndarray] = {}
    wanted = list(map(_plain, short))
    # Folders may differ from sample to sample, or be all that tells the samples apart.
    for names in ([without_folder(name) for name in long], long):
        plain = list(map(_plain, names))
        found = {}
        for (prefix, suffix), title in _affixes(names, plain, wanted).items():
            inner = [
                name[len(prefix) : len(name) - len(suffix)]
                if name.startswith(prefix) and name.endswith(suffix)
                else ""
                for name in plain
            ]
            found[title] = _positions(inner, wanted)
        most = max(map(shared, found.values()), default=0)
        if most > max(map(shared, best.values()), default=1):
            best = {title: rows for title, rows in found.items() if 2 * shared(rows) > most}
    return best


def _affixes(names: list[str], plain: list[str], wanted: list[str]) -> dict[tuple[str, str], str]:
    """The commonest prefixes and suffixes around the wanted names, with a title for each pair."""
    counts: Counter[tuple[str, str]] = Counter()
    titles = {}
    for inner in filter(None, wanted[:: len(wanted) // _TRIED_NAMES + 1]):
        for name, text in zip(names, plain, strict=True):
            for match in re.finditer(re.escape(inner), text) if inner in text else ():
                start, end = match.span()
                if _is_boundary(name, start) and _is_boundary(name, end) and text != inner:
                    counts[affix := (text[:start], text[end:])] += 1
                    parts = (part.strip(" ._-:") for part in (name[:start], name[end:]))
                    titles[affix] = " ".join(parts).strip()
    return {affix: titles[affix] for affix, _ in counts.most_common(_TRIED_AFFIXES)}


def _is_boundary(name: str, at: int) -> bool:
    """S1 is not in S12, nor "treated" in "untreated"."""
    pair = name[max(at - 1, 0) : at + 1]
    return not re.fullmatch(r"\d\d|[a-z]{2}|[A-Z][A-Za-z]", pair)
