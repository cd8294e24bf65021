"""The subject that hides in a sample's name."""

import re
from collections import Counter

from rpcore.reading.names import without_extension
from rpcore.reading.vocabulary import BATCH_WORDS, Heading, suggests
from rpcore.roles.batches import DATE

FEWEST_SUBJECTS = 4
_GLANCE = 1000  # names that are enough to see that none has a stem
_REPEAT = re.compile(
    r"(.+?)(?:[ _.:/#-]+(?:[a-z]{0,9}[ _]?\d{1,3}|[a-z]{1,9})|(?<=\d)(?:rep\d+|[a-z]))"
)
_OCCASION = (
    r"(?:(?:rep|replicate|visit|day|week|wk|tp|[vtd])[ _]?\d{1,3}|\(\d\d?\)"
    r"|(?<![a-z\d])\d+(?:h|hr|min|d|wk)|pre|post|baseline|before|after)"
)
# P7_day2_rep1, P7V2 and P7 (2), or pre_P7.
_OCCASIONS = re.compile(
    rf"(.*?\d[a-z]*?)(?:[ _.-]*{_OCCASION})+(?:[ _.-]\d\d?)?"
    rf"|(?:{_OCCASION}[ _.-])+(?!{_OCCASION}$)([a-z]+[ _]?\d+)"
)
# Batches, groups and doses.
_KIND = re.compile(
    rf"({BATCH_WORDS}|group|grp|day|week|dose)[ _-]?\d+|g\d|[\d.]+ ?[afpnuµm](mol|m|g)", re.I
)


def shared_stems(names: list[str], chosen: bool) -> dict[str, str]:
    """309_1 and 309_2 are subject 309. ctrl_1 and ctrl_2 are two samples of one kind."""
    some = (without_extension(name).lower() for name in names[:: len(names) // _GLANCE + 1])
    if not any(_REPEAT.fullmatch(name) or _OCCASIONS.fullmatch(name) for name in some):
        return {}
    bare = {name: without_extension(name) for name in names if not DATE.match(name)}
    stems = _match_stems(bare, _OCCASIONS)
    if 2 * len(stems) <= len(names) or len(set(stems.values())) == len(stems):
        stems = _match_stems(bare, _REPEAT)
        # A serial code can end in a letter by chance; a letter for the repeat is on most names.
        lettered = {name for name in stems if len(bare[name]) == len(stems[name]) + 1}
        if 2 * len(lettered) < len(names):
            stems = {name: stem for name, stem in stems.items() if name not in lettered}
        # A few stems before serial numbers, as in 2021-014, are years, sites or batches.
        ends = [bare[name][len(stem) + 1 :] for name, stem in stems.items()]
        serial = len(set(ends)) == len(ends) or all(re.fullmatch(r"\d{3}", end) for end in ends)
        kinds = set(stems.values())
        numbered = all(re.fullmatch(r"[Bb]?\d+", stem) for stem in kinds)
        if serial and numbered and len(kinds) ** 2 < len(stems) and not chosen:
            return {}
    shared = [stem for stem, count in Counter(stems.values()).items() if count > 1]
    if all(map(_KIND.fullmatch, shared)) and not chosen:
        return {}
    words = {stem for stem in shared if not re.search(r"\d", stem)}
    # A few word stems are kinds of sample; many are the subjects' names.
    if len(words) < 2 * FEWEST_SUBJECTS and not chosen:
        shared = [stem for stem in shared if stem not in words]
    repeated = set(shared)
    if len(repeated) < 2:
        return {}
    stems = {name: stem for name, stem in stems.items() if stem in repeated}
    # Repeats are marked by a few endings. Surnames and random codes share a stem by chance.
    endings = {bare[name].replace(stem, "", 1) for name, stem in stems.items()}
    is_marked = 2 * len(endings) <= len(stems) and 20 * len(stems) > len(names)
    is_named = all(suggests(re.sub(r"\d+", "", stem), Heading.SUBJECT) for stem in repeated)
    return stems if chosen or is_marked or is_named else {}


def _match_stems(bare: dict[str, str], pattern: re.Pattern[str]) -> dict[str, str]:
    matches = {name: pattern.fullmatch(text.lower()) for name, text in bare.items()}
    return {name: name[slice(*m.span(m.lastindex or 1))] for name, m in matches.items() if m}
