"""Weihs and Kassner's rules of thumb (section 7), for the data that they apply to."""

from collections.abc import Collection

# The study's mildest high-dimensional setting is p = 10 n, and its small classes suffer up to 0.3.
VARIABLES_PER_ROW = 10
SMALL_CLASS_RATIO = 0.3 / 0.7


def rules_of_thumb(n: int, p: int, counts: Collection[int]) -> list[str]:
    """Advise on `n` rows of `p` variables, if p is far above n or a class is small.

    `counts` are the sizes of the classes.
    """
    rules = []
    if p >= VARIABLES_PER_ROW * n:
        rules += [
            f"With {p:,} variables and only {n:,} rows, try a simple classifier first. The "
            "independence rule often does as well as a tuned SVM, which noise hurts more.",
            "Each variable that says little about the class adds noise, and correlated variables "
            "add less information than their number suggests. Selecting variables can help, but "
            "with so few rows a filter misses many of the good ones.",
        ]
    if min(counts) <= SMALL_CLASS_RATIO * max(counts):
        rules.append(
            f"The smallest class has only {min(counts):,} of {n:,} rows, so a classifier may learn "
            "to ignore it. More rows of that class are the best remedy."
        )
    if rules:
        rules.append(
            f"Always predicting the largest class is wrong for {1 - max(counts) / n:.0%} of these "
            "rows. A classifier is of use only if its held-out error is lower."
        )
    return rules
