import copy
import io
import zipfile
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.svm import SVC

import rpcore
from rpcore import Analysis, DataError, RPEnsembleClassifier, fresh_points, simulate
from rpcore.export.report import report_html
from rpcore.storage.archive import pack, unpack
from rpcore.storage.model_file import model_bytes, model_from_bytes
from studies import QUICK, counts, study


@pytest.fixture(scope="module")
def finished():
    data = counts(20, 40, fold=4)
    known = {"plate": np.arange(20) // 10, "array": ["é", None] * 10, "age": [np.nan, *range(19)]}
    data = replace(
        data,
        samples=pd.DataFrame(known),
        variables=pd.DataFrame({"full name": data.X.columns.str.upper()}, data.X.columns),
        quality_controls=data.X.iloc[:3].set_axis(list("abc")),
        notes=["A note."],
        left_out={"array": "text"},
    )
    analysis = Analysis(data, QUICK, costs={"case": 2}, level=0.1, random_state=3)
    analysis.evaluate(n_shuffles=2)
    analysis.evaluate(by_batch=True)
    analysis.compare(["Independence rule"])
    analysis.panel()
    analysis.validate(counts(12, 40, fold=4, seed=1))
    return analysis


def body(analysis):
    """The report's text, without the figures' random identifiers."""
    parts = report_html(analysis.findings()).partition("<body>")[2].split("<div")
    return [part for part in parts if "plotly-graph-div" not in part]


def test_opening_a_project_recomputes_nothing_and_loses_nothing(finished, monkeypatch):
    saved, expected = finished.to_bytes(), body(finished)
    for name in "vote", "rank_variables", "choose_panel", "refit", "judge":
        monkeypatch.setattr(f"rpcore.analysis.steps.{name}", None)
    opened = Analysis.from_bytes(saved)
    assert opened.choices == finished.choices
    assert body(opened) == expected
    for name in "X", "samples", "variables", "quality_controls":
        pd.testing.assert_frame_equal(getattr(opened.data, name), getattr(finished.data, name))
    assert opened.data.left_out == {"array": "text"}
    pd.testing.assert_frame_equal(opened.variables(), finished.variables())
    pd.testing.assert_frame_equal(opened.predict(opened.data), finished.predict(finished.data))
    with zipfile.ZipFile(io.BytesIO(saved)) as archive:
        assert {Path(name).suffix for name in archive.namelist()} == {".npy", ".json"}


def test_a_project_keeps_what_was_detected_when_it_was_saved(finished, monkeypatch):
    saved = finished.to_bytes()
    monkeypatch.setattr(
        "rpcore.analysis.plan.kind_of_numbers",
        lambda data, kind: "none" if kind == "auto" else kind,
    )
    monkeypatch.setattr("rpcore.analysis.choices.batches_of", lambda data: [])
    opened = Analysis.from_bytes(saved)
    assert (opened.plan.measurement, opened.check().adjusted_for) == ("counts", ["plate"])


def test_what_was_not_finished_is_computed_as_before():
    data = simulate(2, 30, 4, random_state=0)
    analysis = Analysis(data, test=fresh_points(data, 50))
    opened = Analysis.from_bytes(analysis.to_bytes())
    assert opened.data.call == data.call
    assert (opened.evaluate().shares == analysis.evaluate().shares).all()


def test_an_estimator_of_ours_is_stored_and_a_strangers_refused(tmp_path):
    model = RPEnsembleClassifier("qda", 2, 16, 2, random_state=1)
    opened = Analysis.from_bytes(Analysis(counts(20, 40), model).to_bytes())
    assert opened.choices.model.get_params() == model.get_params()
    with pytest.raises(ValueError, match="cannot hold a SVC"):
        Analysis(study(), SVC()).save(tmp_path / "p")
    assert not list(tmp_path.iterdir())


def test_each_kind_of_file_is_recognised_in_the_others_place(finished):
    with pytest.raises(DataError, match="project file, not a model"):
        model_from_bytes(finished.to_bytes())
    with pytest.raises(DataError, match="model file, not a project"):
        Analysis.from_bytes(model_bytes(finished.fitted_model()))


MAY_BE_ANYTHING = {
    *("is_plain", "roles", "repeated", "gap_shares", "profiles"),  # older formats lack these
    *("is_logged", "n_amounts", "reference"),
    *("format", "version", "written_by"),  # `pack` writes these anew
    *("balanced_error", "majority_error", "kind", "names"),  # no prediction needs these
}


def places(record, path=()):
    for name, value in record.items():
        yield (*path, name)
        if isinstance(value, dict) and name != "facts":
            yield from places(value, (*path, name))


@pytest.mark.parametrize("change", ["missing", "mistyped"])
def test_a_damaged_field_of_a_models_analysis_gives_one_line_or_does_no_harm(finished, change):
    good, harmless = unpack("model", model_bytes(finished.panel_model())), set()
    for *parents, name in places(good):
        document = part = copy.deepcopy(good)
        for parent in parents:
            part = part[parent]
        part.pop(name) if change == "missing" else part.update({name: [["x"]]})
        try:
            model = model_from_bytes(pack("model", document))
        except DataError as error:
            assert "\n" not in str(error)  # noqa: PT017
        else:
            harmless.add(name)
            assert model.summary
            assert len(rpcore.predict_samples(model, finished.data)) == 20
            assert rpcore.validate_model(model, finished.data).answer
    assert harmless <= MAY_BE_ANYTHING


def test_a_project_keeps_the_tests_of_named_groups():
    analysis = Analysis(study(60, 4, shift=2), QUICK)
    tested = analysis.importance({"pair": analysis.data.X.columns[:2]})
    (opened,) = Analysis.from_bytes(analysis.to_bytes()).findings().matters.groups
    pd.testing.assert_frame_equal(opened, tested)
