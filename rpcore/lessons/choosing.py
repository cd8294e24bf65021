"""Section 5: B2 and d, judged by the training rows and by new ones."""

import pandas as pd

from rpcore.inspection.size_map import own_estimate
from rpcore.lessons.answers import stated
from rpcore.lessons.exhibits import Panels
from rpcore.lessons.lesson import Finding, Lesson, base_control, by_change, model_control
from rpcore.lessons.setting import Setting, varied

DIMENSIONS, CANDIDATES = (2, 5, 10), (1, 5, 20, 100)
ON_THE_MAP = {"view": "map"}


def run(seed: int, model: int, base: str) -> Finding:
    setting = Setting(model, 100, 50, seed=seed, page="ensemble-size", view=ON_THE_MAP)
    setting = setting.with_recipe(base=base, n_estimators=50, n_candidates=CANDIDATES[-1])
    analysis, tables = setting.analysis(), {}
    for d in DIMENSIONS:
        results = [varied(analysis, d=d, n_candidates=B2).evaluate() for B2 in CANDIDATES]
        errors = [(result.error, own_estimate(result)) for result in results]
        index = pd.Index(CANDIDATES, name="Candidates per block (B2)")
        tables[d] = pd.DataFrame(errors, index, ["Held-out error", "Its own estimate"])
    grid = pd.concat(tables)
    d, B2 = grid["Held-out error"].idxmin()
    held_out, own = tables[d].loc[CANDIDATES[-1]]
    verdict = by_change(held_out, own, "flatters itself", "is about right", "is too gloomy")
    takeaway = (
        f"New rows favour d = {d} and B2 = {B2}, with {grid['Held-out error'].min():.1%} error. At "
        f"that d and B2 = {CANDIDATES[-1]}, the ensemble {verdict}: it estimates {own:.1%}, and "
        f"gets {held_out:.1%} wrong."
    )
    panels = Panels({f"d = {d}": table for d, table in tables.items()}, "Error")
    return Finding(takeaway, panels, setting.with_recipe(d=int(d)))


def solve(setting: Setting) -> str:
    column = setting.analysis().views.size_map().table.xs(setting.recipe.n_estimators, level="B1")
    own, true = column["own estimate"], column["held-out error"]
    lowest = own.idxmin()
    return (
        f"The own estimate is {stated(own)}; the held-out error lies between {true.min():.1%} and "
        f"{true.max():.1%}. The estimate first reaches its lowest at B2 = {lowest}, where the "
        f"error is {true[lowest]:.1%}. It comes from the very rows that picked the winners."
    )


LESSON = Lesson(
    question="How should B2 and d be chosen?",
    guess="As B2 grows, which falls faster: the ensemble's own estimate, or its true error?",
    controls=(model_control("model6", 1), base_control("base6")),
    run=run,
    reading="The own estimate comes from the 100 training rows, and is all that a user has without "
    "holding rows out. Each winner was picked for a low estimate, so a wider search tends to "
    "flatter. So few rows can also err either way by chance. Judge B2 and d on rows that played no "
    "part in the choice.",
    exercise="From which B2 on does the own estimate stop telling you anything? Why?",
    exercise_setting=Setting(2, 50, 100, page="ensemble-size", view=ON_THE_MAP).with_recipe(
        base="lda", d=5
    ),
    solve=solve,
)
