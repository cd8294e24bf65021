"""Long names that stay distinct where there is little room."""

from collections import defaultdict
from collections.abc import Iterable
from os.path import commonprefix

LEAD_IN = 4  # signs that are kept before the place where two names part


def told_apart(names: Iterable[object], longest: int) -> list[str]:
    """Cut the middle out of names that would look alike if cut to `longest`, and of no others."""
    texts, alike = list(map(str, names)), defaultdict(list)
    for text in sorted(set(texts)):
        alike[text[: longest - 1]].append(text)
    head, short = longest // 2, {}
    tail = longest - head - 1
    for group in alike.values():
        for place, text in enumerate(group):
            neighbours = {*group[max(place - 1, 0) : place + 2]} - {text}
            if neighbours and len(text) > longest:
                parting = max(len(commonprefix([text, other])) for other in neighbours)  # noqa: RUF071
                rest = text[min(parting - LEAD_IN, len(text) - tail) :]
                rest = rest if len(rest) <= tail else rest[: tail - 1] + "…"
                short[text] = f"{text[:head]}…{rest}"
    return [short.get(text, text) for text in texts]
