"""Long names that stay distinct where there is little room."""

from collections import defaultdict
from collections.abc import Iterable

LEAD_IN = 4  # signs that are kept before the place where two names part


def _parting(one: str, other: str) -> int:
    """How many signs the two begin with alike."""
    differing = (place for place, (a, b) in enumerate(zip(one, other, strict=False)) if a != b)
    return next(differing, min(len(one), len(other)))


def told_apart(names: Iterable[object], longest: int) -> list[str]:
    """Names that would look alike if cut to `longest` lose their middle. The others stay whole."""
    texts, alike = list(map(str, names)), defaultdict(list)
    for text in sorted(set(texts)):
        alike[text[: longest - 1]].append(text)
    head, short = longest // 2, {}
    tail = longest - head - 1
    for group in alike.values():
        for place, text in enumerate(group):
            neighbours = {*group[max(place - 1, 0) : place + 2]} - {text}
            if neighbours and len(text) > longest:
                parting = max(_parting(text, other) for other in neighbours)
                rest = text[min(parting - LEAD_IN, len(text) - tail) :]
                rest = rest if len(rest) <= tail else rest[: tail - 1] + "…"
                short[text] = f"{text[:head]}…{rest}"
    return [short.get(text, text) for text in texts]
