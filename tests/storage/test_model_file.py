import io
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler, StandardScaler
from sklearn.tree import DecisionTreeClassifier

from rpcore import AutoRPClassifier, DataError, RPEnsembleClassifier, load_model, save_model
from rpcore.ensemble.bases import BASES
from rpcore.ensemble.projections import PROJECTIONS
from rpcore.ensemble.recipe import Recipe
from rpcore.preparation.scaling import PREPROCESSING
from rpcore.storage.archive import pack, unpack
from rpcore.storage.model_file import model_bytes, model_from_bytes


def table(n=24, p=6, seed=0):
    y = np.arange(n) % 3
    X = np.random.default_rng(seed).normal(size=(n, p)) + y[:, None]
    return pd.DataFrame(X).add_prefix("v"), np.array(["é", "array", "1"], object)[y]


def small(base="lda", projection="gaussian", preprocessing="standardise"):
    return Recipe(base, projection, 2, 3, preprocessing, 20).estimator(0)


def assert_same(model, X):
    loaded = model_from_bytes(model_bytes(model))
    assert (loaded.predict_proba(X) == model.predict_proba(X)).all()
    assert loaded.predict(X).tolist() == model.predict(X).tolist()
    return loaded


@pytest.mark.parametrize("base", BASES)
@pytest.mark.parametrize("projection", PROJECTIONS)
@pytest.mark.parametrize("p", [6, 50])
def test_round_trip(base, projection, p):
    model = small(base, projection).fit(*table(p=p))
    loaded = assert_same(model, table(p=p, seed=1)[0])
    assert (loaded[-1].feature_importances_ == model[-1].feature_importances_).all()
    assert loaded[-1].get_params() == model[-1].get_params()


@pytest.mark.parametrize("preprocessing", PREPROCESSING)
def test_preprocessing_is_saved(preprocessing):
    X = table(seed=1)[0]
    assert_same(small(preprocessing=preprocessing).fit(*table()), X.mask(X > 2))


@pytest.mark.parametrize("labels", [[True, False], [1.0, 2.0], [-3, 7], ["a", "b"]])
def test_a_bare_ensemble_keeps_its_labels(labels):
    X = table()[0].to_numpy()
    model = RPEnsembleClassifier(n_components=[1, 2], n_estimators=5, priors=np.array([0.3, 0.7]))
    loaded = assert_same(model.fit(X, labels * 12), X)
    assert loaded.classes_.dtype == model.classes_.dtype


def test_scikit_learns_scaler_is_saved():
    assert_same(make_pipeline(StandardScaler(), small()[-1]).fit(*table()), table(seed=1)[0])


def test_auto():
    model = AutoRPClassifier(random_state=0).fit(*table(30))
    assert assert_same(model, table(seed=1)[0]).describe() == model.describe()


def test_truncated_foreign_newer_and_inconsistent_files_are_refused():
    good = model_bytes(small("knn", "axis").fit(*table()))
    foreign = io.BytesIO()
    np.savez(foreign, a=np.arange(3))
    for data in (
        b"",
        good[:-30],
        good[: len(good) // 2],
        b"a,b\n1,2\n",
        foreign.getvalue(),
        pack("model", {"format": "x"}),
    ):
        with pytest.raises(DataError, match="not an rpcore model"):
            model_from_bytes(data)
    with pytest.raises(DataError, match=r"version 4.*Upgrade"):
        model_from_bytes(pack("model", unpack("model", good) | {"version": 4}))
    document = unpack("model", good)
    document["model"]["steps"][1][1]["voters"]["winners"]["entries"] += 1000
    with pytest.raises(DataError, match="damaged"):
        model_from_bytes(pack("model", document))


def test_the_file_holds_arrays_and_json_and_no_module_path():
    with zipfile.ZipFile(io.BytesIO(model_bytes(small().fit(*table())))) as archive:
        assert {Path(name).suffix for name in archive.namelist()} == {".npy", ".json"}
        assert b"rpcore." not in archive.read("model.json")


def test_a_failed_save_keeps_the_older_file(tmp_path, monkeypatch):
    path, model = tmp_path / "model.rpcore", small().fit(*table())
    save_model(model, path)
    before = path.read_bytes()
    tree = RPEnsembleClassifier(DecisionTreeClassifier(), 2, 2, 2)
    for unsavable in tree, make_pipeline(MinMaxScaler(), small()[-1]):
        with pytest.raises(ValueError, match="cannot"):
            save_model(unsavable.fit(*table()), path)

    def disk_full(_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr("os.fsync", disk_full)
    with pytest.raises(OSError, match="No space left"):
        save_model(model, path)
    assert [file.read_bytes() for file in tmp_path.iterdir()] == [before]


def test_saving_keeps_a_files_mode_and_refuses_a_read_only_one(tmp_path):
    path, model = tmp_path / "model.rpcore", small().fit(*table())
    path.touch(0o600)
    save_model(model, path)
    assert (path.stat().st_mode & 0o777, load_model(path).n_features_in_) == (0o600, 6)
    path.write_bytes(b"kept")
    path.chmod(0o400)
    with pytest.raises(OSError, match="read-only"):
        save_model(model, path)
    assert [file.read_bytes() for file in tmp_path.iterdir()] == [b"kept"]


def test_saving_through_a_link_writes_the_file_that_it_names(tmp_path):
    (tmp_path / "link").symlink_to(tmp_path / "real")
    save_model(small().fit(*table()), tmp_path / "link")
    assert (tmp_path / "link").is_symlink()
    assert load_model(tmp_path / "real").n_features_in_ == 6
