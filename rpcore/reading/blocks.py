"""Blocks of like columns: several for each sample or analyte, or many among a few others."""

import re
from collections import Counter, defaultdict
from os.path import commonprefix as shared_start

import numpy as np

from rpcore.data.dataset import Question
from rpcore.data.kinds import row_medians
from rpcore.reading.grid import Grid, is_whole
from rpcore.reading.names import PATTERNS, WORDS, find, listing, short_names
from rpcore.reading.page import Page

ALL_BLOCKS = "all"
_WORD = f"(?:{'|'.join(WORDS['amount'][1:] + WORDS['qualifier'])})(?![a-z])"
_PHRASE = re.compile(rf"(?i)(?<![a-z]){_WORD}(?:[\W_]+{_WORD})*\)?")
_UNLIKE = 5  # two blocks whose typical values differ by this factor hold different quantities

Block = dict[int, str]  # the position and the name of each sample's column


def amount_rank(title: str) -> tuple[float, bool, int]:
    """Sorts the best measure of an amount first. What measures none has an infinite rank."""
    ranks = (i for i, pattern in enumerate(WORDS["amount"]) if re.search(pattern, title, re.I))
    rank = np.inf if re.search(PATTERNS["no_amount"], title, re.I) else next(ranks, np.inf)
    return rank, re.search("unique|total", title, re.I) is not None, len(title)


def is_amount(title: str) -> bool:
    return amount_rank(title)[0] < np.inf


def find_blocks(headings: Block) -> dict[str, Block]:
    """The blocks whose headings name an amount, the best first."""
    found: dict[str, Block] = defaultdict(dict)
    for j, heading in headings.items():
        heading = re.sub(r"^\[\d+\] ", "", heading)  # Spectronaut numbers the files
        for phrase in filter(is_amount, (match[0] for match in _PHRASE.finditer(heading))):
            if rest := heading.replace(phrase, "", 1).strip(" ._:"):
                found[re.sub(r"[._]", " ", phrase)][j] = rest
    # What stands in a larger set of headings, beside another amount, is part of the samples' names.
    for title, block in list(found.items()):
        if any(1 < len(b.keys() & block.keys()) <= len(b) < len(block) for b in found.values()):
            del found[title]
    blocks = {title: _bare(found[title]) for title in sorted(found, key=amount_rank)}
    blocks = {title: block for title, block in blocks.items() if len(block) > 1} or blocks
    names = set(next(iter(blocks.values()), {}).values())
    own = {title: {j: n for j, n in block.items() if n in names} for title, block in blocks.items()}
    return {title: block for title, block in own.items() if 2 * len(block) > len(names)}


def _bare(block: Block) -> Block:
    """The names without the fields that all of them share, as ".PG" and "datafile:" are."""
    if any(re.match(r"\d+[ .]", name) for name in block.values()):  # a bare channel sums the plexes
        block = {j: name for j, name in block.items() if not name.isdigit()}
    if len(names := list(block.values())) > 1:
        start = re.sub(r"[^:]*$", "", shared_start(names))  # noqa: RUF071
        end = re.sub(r"^[^. ]*|.*\d.*", "", shared_start([n[::-1] for n in names])[::-1])  # noqa: RUF071
        names = [name.removeprefix(start).removesuffix(end) for name in names]
    return dict(zip(block, short_names(names), strict=True))


def mentions(block: Block, headings: Block) -> Block:
    """The columns whose headings name one of the block's samples, each with that name."""
    names = "|".join(re.escape(name).replace("\\ ", "[ .]") for name in block.values())
    search = re.compile(rf"(?<![^\W_])({names})(?![^\W_])").search
    return {j: match[1] for j, heading in headings.items() if (match := search(heading))}


def blocks_by_shape(headings: Block, values: np.ndarray) -> dict[str, Block]:
    """Blocks under any words: most headings join one of some names to one of some titles.

    A title stands before or after the name, or is absent, as in "Fe" beside "Fe error". Titles
    such as "left" and "right" make no blocks, since their numbers are alike. Failing such titles,
    there is one block if nearly all of many columns share a title, or have decimals.
    """
    # Cut each heading at every joint, and take either part for the title of the other.
    titled = defaultdict(dict, plain={heading: j for j, heading in headings.items()})
    for j, heading in headings.items():
        for cut in re.finditer(r"[\s._:|/-]+|(?<=[a-zA-Z])(?=\d)", heading):
            start, end = heading[: cut.start()], heading[cut.end() :]
            titled[end][start] = titled[start][end] = j
    # "Fe area" is also the name "area" with the title "Fe", but names outnumber titles.
    lists = (frozenset(own) for own in titled.values() if sum(not n.isdigit() for n in own) > 2)
    for names in sorted(dict.fromkeys(lists), key=len, reverse=True)[:30]:
        found = {title: own for title, own in titled.items() if own.keys() >= names}
        at = np.array([[own[name] for name in names] for own in found.values()])
        # Titles that differ only in a number, as visits do, are one quantity.
        is_worded = len({re.sub(r"\d+", "", title) for title in found}) > 1
        if is_worded and 2 * at.size > len(headings) and _differ(values.T[at]):
            return {t: {j: n for n, j in own.items() if n in names} for t, own in found.items()}
    # The one block runs from the first like column to the last, with any others among them.
    titled["decimal"] = {n: j for n, j in titled.pop("plain").items() if any(values[:, j] % 1 > 0)}
    for run in ([*own.values()] for own in titled.values()):
        if len(run) > max(12, 0.8 * len(headings)):
            return {"alike": {j: name for j, name in headings.items() if run[0] <= j <= run[-1]}}
    return {}


def _differ(blocks: np.ndarray) -> bool:
    """Whether blocks (titles, names, rows) differ far in size, or only some have whole numbers."""
    sizes = np.array([row_medians(np.where(block == 0, np.nan, abs(block))) for block in blocks])
    is_apart = sizes.max(axis=0) > _UNLIKE * sizes.min(axis=0)
    return is_apart.mean() > 0.5 or len({is_whole(block).all() for block in blocks}) > 1


def choose_block(page: Page, headings: Block) -> Block:
    """The samples' columns among these. The blocks, if there are any, are noted in the layout."""
    layout, wanted, blocks = page.layout, page.layout.block, find_blocks(headings)
    # A lone block is one only if its samples have other columns too.
    n_others = sum(len(mentions(block, headings)) - len(block) for block in blocks.values())
    is_known = len(blocks) > 1 or n_others > 1 or layout.format
    blocks = blocks if is_known else blocks_by_shape(headings, page.body.numbers[:1000])
    if len(blocks) > 1 and not (is_known or wanted):
        answers = {title: {"block": title} for title in blocks}
        answers["Each column is a sample"] = {"block": ALL_BLOCKS}
        raise Question(f"Each sample has {listing(blocks)}. Which is its value?", answers)
    if wanted == ALL_BLOCKS or not (wanted or (is_known and blocks)):
        return headings
    layout.blocks = tuple(blocks)
    layout.block = find(wanted or layout.blocks[0], layout.blocks, "block of columns")
    page.notes.append(f'The values are those of the columns "{layout.block}".')
    named = mentions(block := blocks[layout.block], headings)
    # Where each sample has several columns, an amount that stands alone sums up a group.
    uses = Counter(named.values())
    own = {j: name for j, name in block.items() if uses[name] != 1}
    own = own if len(blocks) == 1 and 2 * len(own) >= len(block) else block
    # A sample whose heading ends otherwise is known by values like the other samples'.
    spare = [j for j in headings.keys() - block - set(named) if not _PHRASE.fullmatch(headings[j])]
    strays = {j: headings[j] for j in spare if _resembles(page.body, j, list(own))}
    return dict(sorted((own | strays).items()))


def _resembles(body: Grid, j: int, others: list[int]) -> bool:
    """Whether a column's values are as large as the others', and rise and fall with them."""
    logs = np.arcsinh(np.nan_to_num(body.numbers[:1000, [j, *others]]))
    own, typical = logs[:, 0], np.median(logs[:, 1:], axis=1)
    is_as_large = np.ptp(own) and np.ptp(typical) and abs(own.mean() - typical.mean()) < np.log(2)
    return bool(is_as_large and np.corrcoef(own, typical)[0, 1] > 0.7)


def plexes(names: list[str], title: str) -> list[str] | None:
    """Where TMT channels repeat, each sample's plex: what stands before its channel, or after."""
    found = [match for name in names if (match := re.search(PATTERNS["channel"], name, re.I))]
    is_tmt = "reporter" in title.lower() or any(match[0][-1] in "NC" for match in found)
    if not is_tmt or len(found) < len(names) or len({match[0] for match in found}) == len(names):
        return None
    return [(m.string[: m.start()] or m.string[m.end() :]).strip(" ._:-") for m in found]
