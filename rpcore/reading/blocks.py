"""Several columns for each sample, such as its intensities and its numbers of peptides."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable
from os.path import commonprefix as shared_start

import numpy as np

from rpcore.data.dataset import Question
from rpcore.reading.grid import Grid
from rpcore.reading.names import find, listing, short_names
from rpcore.reading.summaries import is_whole

ALL_BLOCKS = "all"
# The amounts that a block may hold, the most fitting for a comparison of samples first.
_AMOUNTS = ["ratio.*normali[sz]ed", "lfq", "normali[sz]ed", "corrected", "reporter", "area"]
_AMOUNTS += ["intensit(y|ies)|abundances?|quantity|signal|beta|npx|conc(entration)?|amount|values?"]
_AMOUNTS += ["results?|expression", "height", "ibaq", "counts?|reads", "tpm|[fr]pkm|cpm", "ratio"]
_NO_AMOUNT = r"(ratio|abundance|reporter).*count|peptides|variability|iso|type|score"
_QUALIFIERS = (
    r"peak|maxlfq|unique|total|razor|spectral|ms.ms|ms\d|[hm].[lm]|scaled|grouped|avg|raw "
)
_WORD = f"(?:{'|'.join([*_AMOUNTS[1:], _QUALIFIERS, 'peptides|variability|iso'])})(?![a-z])"
_PHRASE = re.compile(rf"(?<![a-z]){_WORD}(?:[\W_]+{_WORD})*\)?", re.I)
_UNLIKE = 5  # two blocks whose typical values differ by this factor hold different quantities
_CHANNEL = re.compile(r"^\d\d?(?= .)|(?<![a-z\d])1(2[6-9]|3[0-5])[nc]?(?![a-z\d])", re.I)

Block = dict[int, str]  # the position and the name of each sample's column


def amount_rank(title: str) -> tuple[float, bool, int]:
    """Sorts the best measure of an amount first. What measures none has an infinite rank."""
    ranks = (i for i, pattern in enumerate(_AMOUNTS) if re.search(pattern, title, re.I))
    rank = np.inf if re.search(_NO_AMOUNT, title, re.I) else next(ranks, np.inf)
    return rank, re.search("unique|total", title, re.I) is not None, len(title)


def find_blocks(headings: Block) -> dict[str, Block]:
    """The blocks whose headings name an amount, the best first."""
    found: dict[str, Block] = defaultdict(dict)
    for j, heading in headings.items():
        heading = re.sub(r"^\[\d+\] ", "", heading)  # numbers the files
        for phrase in (match[0] for match in _PHRASE.finditer(heading)):
            if amount_rank(phrase)[0] < np.inf and (
                rest := heading.replace(phrase, "", 1).strip(" ._:")
            ):
                found[re.sub(r"[._]", " ", phrase)][j] = rest
    # What stands in a larger set of headings, beside another amount, is part of the samples' names.
    for title, block in list(found.items()):
        others = (other.keys() for other in found.values() if len(other) < len(block))
        if any(len(other & block.keys()) > 1 for other in others):
            del found[title]
    blocks = {title: _bare(found[title]) for title in sorted(found, key=amount_rank)}
    blocks = {title: block for title, block in blocks.items() if len(block) > 1} or blocks
    names = set(next(iter(blocks.values()), {}).values())
    own = ({j: name for j, name in block.items() if name in names} for block in blocks.values())
    return {title: b for title, b in zip(blocks, own, strict=True) if 2 * len(b) > len(names)}


def _bare(block: Block) -> Block:
    """The names without the fields that all of them share, as ".PG" and "datafile:" are."""
    if any(re.match(r"\d+[ .]", name) for name in block.values()):  # a bare channel sums the plexes
        block = {j: name for j, name in block.items() if not name.isdigit()}
    names = list(block.values())
    if len(names) > 1:
        start = re.sub(r"[^:]*$", "", shared_start(names))  # noqa: RUF071
        end = re.sub(r"^[^. ]*", "", shared_start([name[::-1] for name in names])[::-1])  # noqa: RUF071
        end = "" if re.search(r"\d", end) else end
        names = [name.removeprefix(start).removesuffix(end) for name in names]
    return dict(zip(block, short_names(names), strict=True))


def crossed_blocks(headings: Block, body: Grid) -> dict[str, Block]:
    """Blocks under unknown words: each name has each ending, and the endings differ in scale."""
    for pattern in r"(?P<name>.+)[\W_](?P<title>\D+?)", r"(?P<title>\D+?)[\W_](?P<name>.*\D.*)":
        blocks: dict[str, Block] = defaultdict(dict)
        for j, heading in headings.items():
            if match := re.fullmatch(pattern, heading):
                blocks[match["title"]][j] = match["name"]
        names = {frozenset(block.values()) for block in blocks.values() if len(block) > 2}
        blocks = {title: block for title, block in blocks.items() if len(block) > 2}
        if len(blocks) > 1 and len(names) == 1:
            parts = [np.abs(body.numbers[:1000, list(block)]).ravel() for block in blocks.values()]
            sizes = [np.median(part[part > 0]) if (part > 0).any() else 0 for part in parts]
            kinds = {bool(is_whole(part[:, None])[0]) for part in parts}
            if max(sizes) > _UNLIKE * min(sizes) or len(kinds) > 1:
                return blocks
    return {}


def choose_block(
    headings: Block, body: Grid, wanted: str | None, is_known_format: bool
) -> tuple[Block, dict[str, Block], str | None]:
    """The samples' columns, all blocks, and the title of the one that is taken, if any is."""
    blocks = {} if wanted == ALL_BLOCKS else find_blocks(headings)
    if len(blocks) < 2 and not is_known_format and wanted != ALL_BLOCKS:
        others = set(headings) - {j for block in blocks.values() for j in block}
        if not any(
            len(of_samples(block, {j: headings[j] for j in others})) > 1
            for block in blocks.values()
        ):
            blocks = crossed_blocks(headings, body)
            if blocks and wanted is None:
                answers = {title: {"block": title} for title in blocks}
                raise Question(
                    f"Each sample has a column for {listing(blocks)}. Which holds its values?",
                    answers | {"Each column is a sample": {"block": ALL_BLOCKS}},
                )
    if not blocks:
        return headings, {}, None
    title = find(wanted or next(iter(blocks)), list(blocks), "block of columns")
    block = blocks[title]
    # Where each sample has several columns, an amount that stands alone sums up a group.
    mentions = Counter(match[1] for match in map(_mention(block), headings.values()) if match)
    own = {j: name for j, name in block.items() if mentions[name] != 1}
    block = own if len(blocks) == 1 and 2 * len(own) >= len(block) else block
    # A sample whose heading ends otherwise is known by values like the other samples'.
    spare = set(headings) - set(blocks[title]) - of_samples(block, headings)
    strays = {j: headings[j] for j in spare if _resembles(body, j, block, headings[j])}
    return dict(sorted((block | strays).items())), blocks, title


def of_samples(block: Block, headings: Block) -> set[int]:
    """The columns whose headings name one of the block's samples."""
    mention = _mention(block)
    return {j for j, heading in headings.items() if mention(heading)}


def _mention(block: Block) -> Callable[[str], re.Match | None]:
    names = "|".join(re.escape(name).replace("\\ ", "[ .]") for name in block.values())
    return re.compile(rf"(?<![^\W_])({names})(?![^\W_])").search


def _resembles(body: Grid, j: int, block: Block, heading: str) -> bool:
    logs = np.arcsinh(np.nan_to_num(body.numbers[:1000]))
    own, typical = logs[:, j], np.median(logs[:, list(block)], axis=1)
    if not (np.ptp(own) and np.ptp(typical) and _PHRASE.sub("", heading).strip()):
        return False
    is_as_large = abs(own.mean() - typical.mean()) < np.log(2)
    return bool(is_as_large and np.corrcoef(own, typical)[0, 1] > 0.7)


def plexes(names: list[str], title: str) -> list[str] | None:
    """Where TMT channels repeat, each sample's plex: what stands before its channel, or after."""
    matches = [match for name in names if (match := _CHANNEL.search(name))]
    is_tmt = "reporter" in title.lower() or any(match[0][-1] in "NC" for match in matches)
    if not is_tmt or len(matches) < len(names) or len({m[0] for m in matches}) == len(names):
        return None
    return [(m.string[: m.start()] or m.string[m.end() :]).strip(" ._:-") for m in matches]
