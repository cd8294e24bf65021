"""Each transformer's sentence for the methods tells of what it did, and of nothing else."""

import numpy as np
import pytest
from sklearn.pipeline import make_pipeline

from rpcore import Normaliser, Preprocessor, RPEnsembleClassifier, load_model, save_model
from rpcore.preparation.batches import BatchRemover
from rpcore.preparation.encoding import CategoryEncoder
from rpcore.preparation.scaling import PREPROCESSING

Y = np.arange(40) % 2


def amounts(rng):
    return np.exp(rng.normal(rng.normal(5, 1, 100), 0.3, (40, 100)) + rng.normal(0, 0.4, (40, 1)))


TABLES = {
    "thinned|Anders": ("counts", lambda rng: rng.poisson(amounts(rng))),
    "thinned|plus one": (
        "counts",
        lambda rng: rng.poisson(amounts(rng) * (rng.random(100) < 0.05)),
    ),
    "Dieterle": ("intensities", amounts),
    "Dieterle|repeated lowest": ("intensities", lambda rng: amounts(rng).clip(60)),
    "Dieterle|missing at random": (
        "intensities",
        lambda rng: amounts(rng) * (rng.random((40, 100)) > 0.1),
    ),
    "Barnes": ("spectra", amounts),
    "": ("none", amounts),
}


@pytest.mark.parametrize("expected", TABLES)
def test_the_normaliser_names_each_step_that_it_took(expected):
    kind, make = TABLES[expected]
    text = Normaliser(kind).fit(make(np.random.default_rng(0))).methods_sentence()
    steps = {step for name in TABLES for step in name.split("|")}
    assert {step for step in steps if step in text} == {"", *expected.split("|")}
    assert bool(text) == bool(expected)


def test_the_encoder_tells_of_whole_numbers_only_if_they_got_indicators():
    codes = np.arange(400)[:, None] % 4
    assert not CategoryEncoder().fit(codes, np.arange(400) < 200).methods_sentence()
    assert "trend" in CategoryEncoder().fit(codes, codes[:, 0] % 2).methods_sentence()
    assert "trend" not in CategoryEncoder([0]).fit(codes, codes[:, 0] % 2).methods_sentence()


def test_each_scaling_has_its_own_sentence():
    sentences = {Preprocessor(method).fit(np.eye(3)).methods_sentence() for method in PREPROCESSING}
    assert len(sentences) == len(PREPROCESSING)


def test_a_confounded_batch_is_not_said_to_be_removed_and_its_model_is_saved(tmp_path):
    X = np.random.default_rng(0).normal(size=(40, 5)) + Y[:, None]
    model = make_pipeline(BatchRemover(), RPEnsembleClassifier("lda", 2, 4, 2, random_state=0))
    model.fit(X, Y, batchremover__covariates=Y[:, None].astype(float))
    assert "no effect" in model[0].methods_sentence()
    save_model(model, tmp_path / "model")
    assert np.array_equal(load_model(tmp_path / "model").predict(X), model.predict(X))
