"""Fig. 1: most projections are useless, and the best of a block is not."""

from dataclasses import replace

import results
import streamlit as st

from parts import IN_URL, answer, chart, how_to_read, note
from rpcore.ensemble.kernels.lanes import LANES
from rpcore.ensemble.recipe import BASE_NAMES
from rpcore.figures.projections import projections_figure, projections_table
from rpcore.inspection.gallery import fit_gallery
from waiting import result_of

COLUMNS = 3

problem, settings = results.current()
recipe, holdout = results.split_recipes(problem, settings)[0], problem.holdout
answer_slot, headline_slot = st.container(), st.container()
with st.container(horizontal=True, vertical_alignment="center"):
    st.markdown("First block shown", width="content")
    first = st.number_input(
        "First block shown",
        1,
        recipe.n_estimators,
        key="block",
        label_visibility="collapsed",
        width=130,
        **IN_URL,
    )
    side_by_side = st.toggle("LDA, QDA and kNN side by side", key="bases", **IN_URL)

first -= 1
blocks = range(first, min(first + (1 if side_by_side else COLUMNS), recipe.n_estimators))
bases = tuple(BASE_NAMES) if side_by_side else (recipe.base,)
needed = -(-blocks.stop // LANES) * LANES
recipes = {base: replace(recipe, base=base, n_estimators=needed) for base in bases}
(train, test), p = holdout.splits[0], len(problem.data.variables)
galleries = results.required(
    result_of(
        "Searching the blocks",
        (problem, replace(recipe, n_estimators=0), bases),
        lambda _: {
            base: fit_gallery(each, settings.seed, holdout, results.ALL_CORES)
            for base, each in recipes.items()
        },
        core_seconds=sum(each.seconds(len(train), p, 2 * len(test)) for each in recipes.values()),
        button="Search the blocks",
        size=needed,
        patience=3,
    )
)
views = [galleries[base].view(block) for base in bases for block in blocks]
gallery, classes = galleries[recipe.base], problem.data.classes
with answer_slot:
    answer(gallery.answer(min(recipe.n_estimators, LANES)))
chart(projections_figure(views, classes), "projections", projections_table(views, classes))

rows = f"{len(test):,} fresh points" if holdout.is_fresh else f"the first fold's {len(test):,} rows"
remarks = [f"Held-out errors in the panels are on {rows}."]
if gallery.d > 2:
    remarks.append(
        f"Each projection has {gallery.d} dimensions. A panel shows its most separating plane, and "
        "the shading is a slice through it, so a point may be classified otherwise than it looks."
    )
if settings.recipe is None:
    remarks.append(f"This is Auto's leading member in that split: {recipe.describe()}.")
note(" ".join(remarks))
how_to_read(
    "A **block** draws B2 random projections and keeps the one with the lowest estimated error. "
    "Above is the block's first draw, below it the winner; the bars show all its candidates. "
    "Filled marks trained the classifier, hollow ones are new to it, and the shading is its "
    "decision. The **estimated** error comes from the training rows, and flatters a winner because "
    "it was picked for that very number. The B1 winners then vote. Far-out points sit on the edge."
)
with headline_slot:
    if found := results.outcome(problem, settings, patience=1):
        results.headline(found.evaluation)
