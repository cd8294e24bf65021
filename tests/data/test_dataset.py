"""A Dataset that is made by hand, or cut, keeps its parts together."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from rpcore import Analysis, DataError, Dataset, simulate
from rpcore.data.fresh import fresh_points
from rpcore.export.script import script
from studies import QUICK, study


@pytest.mark.parametrize("rows", [np.arange(40)[::-1], np.arange(5, 35), [0, 0, 39, 39, 7]])
def test_the_batches_follow_the_rows(rows):
    data = study(in_step=0.7)
    cut = replace(data, X=data.X.iloc[rows], y=data.y[rows])
    assert cut.samples["batch"].tolist() == data.samples["batch"].iloc[rows].tolist()


def test_annotations_and_quality_controls_follow_the_columns():
    data = study(p=4)
    names = pd.DataFrame({"full name": [*"abcd"]}, data.X.columns)
    data = replace(data, variables=names, quality_controls=data.X[:3] + 9)
    cut = replace(data, X=data.X[["v2", "v0"]].assign(new=1.0))
    assert cut.variables["full name"].fillna("").tolist() == ["c", "a", ""]
    assert cut.quality_controls.columns.tolist() == ["v2", "v0", "new"]
    assert cut.quality_controls["v2"].equals(data.quality_controls["v2"])
    renamed = replace(data, X=data.X.add_prefix("gene "))
    assert renamed.variables["full name"]["gene v1"] == "b"


def test_parts_that_cannot_be_matched_are_refused():
    data = study(in_step=0.7)
    with pytest.raises(DataError, match="y must have one value for each of the 30 rows"):
        replace(data, X=data.X[:30])
    with pytest.raises(DataError, match="samples cannot be matched"):
        replace(data, X=data.X[:30].reset_index(drop=True), y=data.y[:30])
    with pytest.raises(DataError, match="'v3' holds infinity"):
        Analysis(replace(data, X=data.X.assign(v3=np.inf)))


def test_arrays_and_lists_are_taken():
    data = study(p=4, shift=2)
    by_hand = Dataset(data.X.to_numpy(), data.y.tolist(), pd.Series(range(40), range(5, 45)))
    assert (by_hand.y == "case").sum() == 20
    assert Analysis(by_hand, QUICK).evaluate().error == Analysis(data, QUICK).evaluate().error


@pytest.mark.parametrize("names", [[400, 410, 420, 430], [0.5, 1.0, 1.5, 2.0], [1, "b", 3, "d"]])
def test_variables_that_are_named_by_numbers_are_matched_by_name(names):
    data = study(p=4, shift=2)
    X = data.X.set_axis(names, axis=1)
    analysis = Analysis(Dataset(X, data.y), QUICK)
    expected = Analysis(data, QUICK).predict(data)["predicted"].tolist()
    assert analysis.predict(X[names[::-1]])["predicted"].tolist() == expected
    assert analysis.validate(X.assign(**{"class": data.y})).error < 0.2


def test_a_changed_copy_does_not_claim_the_call_that_made_the_original():
    data = simulate(model=1, n=30, p=6, random_state=0)
    cut = replace(data, X=data.X.iloc[:, :3])
    assert "rpcore.simulate(" in script(Analysis(data, QUICK).findings(with_list=False))
    assert "Analysis.load(" in script(Analysis(cut, QUICK).findings(with_list=False))
    assert fresh_points(cut) is None
