"""What each cell holds: nothing, a gap, a number or text. Works on all cells at once."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from rpcore.data.dataset import DataError

# A MARK, such as <LOD, is a gap among numbers but a value of its own among text.
EMPTY, GAP, MARK, NUMBER, TEXT = range(5)

GAP_WORDS = frozenset(
    {"na", "n/a", "n.a.", "nan", "null", "none", "missing", "?", ".", "#n/a", "<na>", "\\n"}
)
_MARK = (
    r"^([<>≤≥]=? ?([\d.,e+-]+|[lu]?lo[dq]|[mr]?dl)|n[./]?[dq]\.?|b[dq]l|blo?[dq]|l?lo[dq]"
    r"|not detected|undetermined|[-–—]+|#[a-z/0]+[!?]|[+-]?(inf|infinity|∞))$"
)
_PLAIN = r"^[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?$"
_POINT = r"^[+-]?((\d+|[1-9]\d{0,2}(,\d{2,3})*,\d{3})(\.\d*)?|\.\d+)(e[+-]?\d+)?$"
_COMMA = r"^[+-]?((\d+|[1-9]\d{0,2}(\.\d{3})+)(,\d+)?|,\d+)(e[+-]?\d+)?$"
_EITHER = r"^[+-]?[1-9]\d{0,2}\.\d{3}$"
_REWRITES = (
    ("−", "-"),
    (r"^(-?)[$€£]\pZ?|\pZ?[%$€£]$", r"\1"),
    (r"(\d)[\pZ'’](\d{3})(?:[\pZ'’](\d{3}))?(?:[\pZ'’](\d{3}))?\b", r"\1\2\3\4"),
    ("^true$", "1"),
    ("^false$", "0"),
)


def interpret(
    cells: pa.Array,
    lines: np.ndarray,
    decimal: str | None,
    separator: str | None,
    exact: np.ndarray,
) -> tuple[np.ndarray, np.ndarray, str]:
    """The value and kind of each cell, both (lines, columns), and the decimal mark.

    `exact` lists the cells that the file stores as numbers, which no decimal mark affects.
    """
    cells = pc.utf8_trim_whitespace(cells)
    plain = _matches(cells, _PLAIN)
    point = _floats(cells, plain)
    kinds = np.full(len(cells), NUMBER, dtype=np.uint8)

    # Whatever is not a plain number is studied once for each distinct spelling.
    coded = pc.utf8_lower(cells.filter(~plain)).dictionary_encode()
    word_kinds, word_point, word_comma = _study(coded.dictionary)
    codes = coded.indices.to_numpy()
    kinds[~plain], point[~plain] = word_kinds[codes], word_point[codes]

    commas = (word_kinds == NUMBER) & (word_point != word_comma)
    if commas.any() or decimal == "," or separator == ";":
        comma = np.where(_matches(cells, r"^[+-]?\d+$"), point, np.nan)
        either = _matches(cells, _EITHER)
        comma[either] = np.round(point[either] * 1000)
        comma[~plain] = word_comma[codes]
        comma[exact] = point[exact]
        shape = (len(lines), -1)
        point, decimal = _settle(
            point.reshape(shape), comma.reshape(shape), cells, lines, decimal, separator
        )
    numbers = point.reshape(len(lines), -1)
    overflow = np.abs(numbers) > 1e300  # some programs write the largest float for infinity
    numbers[overflow], kinds[overflow.ravel()] = np.nan, MARK
    return numbers, kinds.reshape(numbers.shape), decimal or "."


def _study(words: pa.Array) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each word's kind, and its value with a decimal point and with a decimal comma."""
    kinds = np.full(len(words), TEXT, dtype=np.uint8)
    odd = ~_matches(words, r"^-?\d+,\d+$")
    rest = words.filter(odd)
    is_gap = np.asarray(pc.is_in(rest, pa.array(GAP_WORDS, rest.type)))
    kinds[odd] = np.select(
        [_matches(rest, "^$"), is_gap, _matches(rest, _MARK)], [EMPTY, GAP, MARK], TEXT
    )
    # Only full-width digits are normalised: NFKC would also turn 10² into 102.
    rest = pc.if_else(
        _matches(rest, r"^[０-９．，－\d.,-]+$"), pc.utf8_normalize(rest, "NFKC"), rest
    )
    for pattern, replacement in _REWRITES:
        rest = pc.replace_substring_regex(rest, pattern, replacement)
    words = pc.replace_with_mask(words, pa.array(odd), rest)
    point = _floats(pc.replace_substring(words, ",", ""), _matches(words, _POINT))
    swapped = pc.replace_substring(pc.replace_substring(words, ".", ""), ",", ".")
    comma = _floats(swapped, _matches(words, _COMMA))
    kinds[~np.isnan(point) | ~np.isnan(comma)] = NUMBER
    return kinds, point, comma


def _settle(
    point: np.ndarray,
    comma: np.ndarray,
    cells: pa.Array,
    lines: np.ndarray,
    decimal: str | None,
    separator: str | None,
) -> tuple[np.ndarray, str]:
    """Read cells such as 1,234 as the rest of their column does, or else the rest of the file."""
    by_point, by_comma = ~np.isnan(point), ~np.isnan(comma)
    doubtful = by_point & by_comma & (point != comma)
    lean = np.zeros(point.shape[1])
    if decimal is None:
        lean = (by_comma & ~by_point).sum(axis=0) - (by_point & ~by_comma).sum(axis=0)
        decimal = "," if lean.sum() > 0 else "."
        if not lean.any() and doubtful.any():
            first = int(doubtful.argmax())
            written = cells[first].as_py()
            if separator == ";" and "," in written:
                decimal = ","
            elif separator == ";" or (
                "," in written and not _thousands(point, doubtful, separator)
            ):
                raise DataError(
                    f'Line {lines[first // point.shape[1]]} holds "{written}", which may mean '
                    f"{point.flat[first]:g} or {comma.flat[first]:g}. Choose the decimal mark."
                )
    uses_comma = np.where(lean == 0, decimal == ",", lean > 0)
    return np.where(~by_point | (doubtful & uses_comma), comma, point), decimal


def _thousands(point: np.ndarray, doubtful: np.ndarray, separator: str | None) -> bool:
    """Whether 1,234 stands among counts such as 870, or among whole numbers in a comma file."""
    whole = ~doubtful & ~np.isnan(point)
    if separator == "," and whole.sum() >= doubtful.sum():
        return True
    return bool((whole & (point >= 100) & (point < 1000))[:, doubtful.sum(axis=0) >= 5].any())


def _matches(cells: pa.Array, pattern: str) -> np.ndarray:
    return np.asarray(pc.match_substring_regex(cells, pattern))


def _floats(cells: pa.Array, valid: np.ndarray) -> np.ndarray:
    values = np.full(len(cells), np.nan)
    values[valid] = cells.filter(valid).cast(pa.float64()).to_numpy()
    return values
