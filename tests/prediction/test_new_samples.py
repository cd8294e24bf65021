from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from rpcore import Analysis, DataError, Dataset, predict_samples, read_table, validate_model
from rpcore.data.dataset import Question
from rpcore.export.script import script
from rpcore.prediction.new_samples import prediction_answer
from studies import QUICK, counts, study


@pytest.fixture(scope="module")
def genes():
    return Analysis(counts(fold=4), QUICK), counts(100, fold=4, seed=1)


@pytest.fixture(scope="module")
def sensors():
    def in_units(data):
        return replace(data, X=(data.X + 8) * np.geomspace(0.1, 1000, 12))

    return Analysis(in_units(study(60, 12, 2)), QUICK), in_units(study(100, 12, 2, seed=1))


@pytest.mark.parametrize("kind", ["genes", "sensors"])
def test_ordinary_samples_get_a_class_and_faulty_ones_a_reason(kind, request):
    analysis, new = request.getfixturevalue(kind)
    plain = analysis.predict(new)
    assert plain["predicted"].isna().mean() <= 0.05
    assert np.mean(plain["predicted"] == new.y) > 0.8
    assert plain["reason"].isna().equals(plain["predicted"].notna())
    holes = np.random.default_rng(0).random(new.X.shape) < 0.9
    for X, word in (np.log2(new.X + 1), "scale"), (new.X.mask(holes), "missing"):
        table = analysis.predict(replace(new, X=X))
        withheld = table[table["predicted"].isna()]
        assert len(withheld) >= (100 if word == "scale" else 85)  # a few keep their key variables
        assert withheld.filter(like="vote share").isna().all(axis=None)
        assert np.mean([word in reason for reason in withheld["reason"]]) > 0.9
        assert ("can judge none" in prediction_answer(table)) == (len(withheld) == 100)


def test_depth_is_no_reason(genes):
    analysis, new = genes
    deeper = analysis.predict(counts(100, depth=10, fold=4, seed=1))
    assert deeper["reason"].isna().mean() >= 0.95
    assert np.mean(deeper["predicted"] == new.y) > analysis.fitted_model().score(new.X, new.y) - 0.1


@pytest.mark.parametrize("factor", [1000, 0.001, np.nan])
def test_a_faulty_variable_is_a_reason_as_far_as_the_model_relies_on_it(factor):
    def sensors(seed):
        y = np.arange(100) % 2
        X = np.random.default_rng(seed).normal(20, 1, (100, 12)) + np.eye(12)[0] * 4 * y[:, None]
        return Dataset(pd.DataFrame(X).add_prefix("v"), np.where(y, "worn", "new"))

    analysis, new = Analysis(sensors(0), QUICK), sensors(1)
    key, idle = (analysis.predict(new.X.assign(**{v: new.X[v] * factor})) for v in ("v0", "v7"))
    assert all("(v0)" in reason for reason in key["reason"])
    assert np.mean(idle["predicted"] == new.y) > 0.9


def test_an_absent_variable_is_named_and_is_no_non_detect(genes):
    analysis, new = genes
    table = analysis.predict(new.X.drop(columns=["g0", "g1"]).iloc[:, ::-1])
    assert all(name in " ".join(table.attrs["notes"]) for name in ("g0", "g1"))
    undetected = analysis.fitted_model().vote_shares(new.X.assign(g0=0, g1=0))
    assert table["vote share: case"].mean() > undetected[:, 0].mean() + 0.05
    with pytest.raises(DataError, match="lack"):
        analysis.predict(replace(new, X=new.X.iloc[:, :20]))


def test_a_bare_classifier_withholds_only_for_gaps():
    data = study(shift=2)
    model, X = QUICK.estimator(0).fit(data.X, data.y), data.X.copy()
    X.iloc[3, 1:] = np.nan
    table = predict_samples(model, X)
    assert table.index[table["predicted"].isna()].tolist() == ["s3"]
    assert prediction_answer(table).endswith("It withholds 1, for the reason in each row.")
    assert table["threshold: control"].iloc[0] == pytest.approx(model[-1].threshold_)


def test_a_second_cohort_is_scored_without_refitting(genes, monkeypatch):
    analysis, new = genes
    model = analysis.fitted_model()
    monkeypatch.setattr("rpcore.RPEnsembleClassifier.fit", None)
    result = analysis.validate(new)
    assert result.error == pytest.approx(1 - model.score(new.X, new.y))
    assert result.answer.startswith("The model carries over")
    assert f"against {analysis.evaluate().error:.1%} in cross-validation" in result.answer
    assert (result.replication["outcome"][[f"g{j}" for j in range(5)]] == "repeated").all()
    assert result.replication["cohort_effect"]["g0"] == pytest.approx(2, abs=0.3)


@pytest.mark.parametrize(("fold", "outcome"), [(1, "repeated"), (0.25, "reversed")])
def test_a_model_that_does_not_carry_over_says_so(genes, fold, outcome):
    result = genes[0].validate(counts(100, fold=fold, seed=2))
    assert result.answer.startswith("The model does not carry over")
    count = (result.replication["outcome"][[f"g{j}" for j in range(5)]] == outcome).sum()
    assert count <= 1 if fold == 1 else count == 5


@pytest.mark.parametrize("as_frame", [False, True])
@pytest.mark.parametrize("in_step", [0.9, 1.0])
def test_a_cohorts_batch_does_not_pass_for_a_repeated_effect(in_step, as_frame):
    analysis, new = Analysis(study(60, 12, 2), QUICK), study(100, 12, seed=1, in_step=in_step)
    new = replace(new, X=new.X.add(3.0 * (new.samples["batch"] == "B1"), axis=0))
    cohort = new.X.join(new.samples).assign(group=new.y) if as_frame else new
    result = analysis.validate(cohort)
    assert "repeated" not in result.replication["outcome"].tolist()
    assert ("not separable" in result.replication_answer) == (in_step == 1)
    unadjusted = analysis.validate(replace(new, samples=pd.DataFrame()))
    assert (unadjusted.replication["outcome"][["v0", "v1", "v2"]] == "repeated").all()


def test_a_cohort_is_set_beside_a_test_set_by_that_name(sensors):
    analysis, new = sensors
    result = Analysis(analysis.data, QUICK, test=new).validate(new)
    assert "on the test set" in result.answer
    assert result.table.columns[-1] == "test set"


def test_the_script_repeats_a_validation_also_from_a_project(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    for name, made in ("a.csv", study(shift=2)), ("b.csv", study(shift=2, seed=1)):
        made.X.assign(group=made.y).to_csv(name)
    analysis = Analysis(read_table("a.csv", "group"), QUICK)
    answer = analysis.validate(Path("b.csv"), separator=",").answer
    exec(script(Analysis.from_bytes(analysis.to_bytes()).findings()), {})
    assert answer in capsys.readouterr().out


def test_the_training_samples_are_no_second_cohort(genes):
    result = genes[0].validate(genes[0].data)
    assert (result.carries_over, result.n_seen) == (None, 40)
    assert "trained on 40" in result.answer


def test_replicates_in_a_cohort_count_once(sensors):
    analysis, new = sensors
    rows, model = np.arange(500) // 5, analysis.fitted_model(with_list=False)
    noise = 1e-7 * np.random.default_rng(0).normal(size=(500, 12))
    frame = (new.X.iloc[rows] + noise).reset_index(drop=True)
    frame = frame.assign(group=new.y[rows], patient=[f"P{row}" for row in rows])
    assert validate_model(model, frame).interval == pytest.approx(
        validate_model(model, new).interval
    )


def test_a_cohort_may_lack_a_class_or_have_another(sensors, tmp_path):
    analysis, new = sensors
    y = np.where(new.y == "case", "CASE", "benign").astype(object)
    with pytest.raises(Question, match="--rename benign=control"):
        analysis.validate(Dataset(new.X, y))
    renamed = analysis.validate(Dataset(new.X, y), renames={"benign": "control"})
    assert renamed.error == analysis.validate(new).error
    result = analysis.validate(Dataset(new.X, y), renames={"benign": ""})
    assert (len(result.truth), np.isnan(result.auc)) == (50, True)
    assert result.sensitivity == 1 - result.error
    assert "'benign'" in result.notes[-1]
    assert "nan" not in result.answer
    analysis.report(tmp_path / "r.html")
    with pytest.raises(DataError, match="none of the model's classes"):
        analysis.validate(Dataset(new.X, np.full(100, "other")), renames={"other": ""})
    with pytest.raises(DataError, match="12 variables"):
        analysis.predict(np.zeros((3, 5)))
    assert isinstance(analysis.predict(new.X.to_numpy()), pd.DataFrame)


@pytest.mark.parametrize("categories", [list("abcde"), [0.5, 1.0, 2.0]])
def test_a_category_among_small_numbers_is_no_reason_to_withhold(categories):
    rng, y = np.random.default_rng(0), np.arange(120) % 2
    X = pd.DataFrame(rng.normal(y[:, None] / 100, 0.01, (120, 8))).add_prefix("v")
    X["kind"] = pd.Categorical(rng.choice(categories, 120))
    data = Dataset(X, y)
    analysis = Analysis(data, QUICK)
    table = analysis.predict(data)
    assert table["reason"].isna().all()
    shares = analysis.steps.estimator().predict_proba(analysis.plan.data.table(np.arange(120)))
    np.testing.assert_allclose(analysis.fitted_model().predict_proba(X), shares)


def test_an_effect_is_not_called_reversed_where_two_high_classes_trade_places():
    def cohort(means):
        y = np.arange(60) % 3
        X = np.random.default_rng(0).normal(size=(60, 2)) + np.outer(np.take(means, y), [1, 0])
        return Dataset(pd.DataFrame(X).add_prefix("v"), y)

    analysis = Analysis(cohort([0, 5, 4]), QUICK)
    assert analysis.validate(cohort([0, 5, 4])).replication["outcome"]["v0"] == "repeated"
    result = analysis.validate(cohort([0, 4, 5]))
    assert result.replication["outcome"]["v0"] == "highest in another class"
    assert "counted as repeated" in result.methods_sentence()


def test_a_cohort_of_categories_gets_no_empty_figure_of_effects():
    def cohort(seed):
        data = study(60, 1, shift=3, seed=seed)
        return replace(data, X=pd.qcut(data.X["v0"], 3, [*"abc"]).cat.as_unordered().to_frame())

    analysis = Analysis(cohort(0), QUICK)
    assert analysis.validate(cohort(1)).replication["outcome"].tolist() == ["repeated"]
    assert "cohort 1 effects" not in analysis.report_html(with_list=False)
