"""Records of estimators: a fault shows at load, and the documented format is enough to decode."""

from contextlib import suppress

import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import cdist
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from rpcore import AutoRPClassifier, DataError, RPEnsembleClassifier
from rpcore.auto.members import votes_of
from rpcore.ensemble.kernels.normals import normals
from rpcore.ensemble.recipe import Recipe
from rpcore.storage.archive import reading, unpack
from rpcore.storage.estimator_records import estimator_from, estimator_record
from rpcore.storage.model_file import model_bytes

NOT_FOR_PREDICTING = {*RPEnsembleClassifier().get_params(), "copy", "kind"} - {"vote_weights"}
OPTIONAL = "evidence", "expected"
Y = np.arange(24) % 3


def table(p, seed=0):
    X = np.random.default_rng(seed).normal(size=(len(Y), p)) + Y[:, None]
    return pd.DataFrame(X).add_prefix("v")


def small(base, projection, preprocessing="none"):
    return Recipe(base, projection, 2, 3, preprocessing, 20).estimator(0)


def places(node):
    """Every (container, key) in a record. Of a list of names, only the first."""
    keys = node if isinstance(node, dict) else range(len(node)) if isinstance(node, list) else []
    for key in list(keys):
        yield node, key
        yield from places(node[key])
        if isinstance(node, list) and isinstance(node[key], str) and len(node) > 2:
            return


def opened(record):
    with suppress(DataError), reading("model"):
        return estimator_from(record)


def spoiled(value):
    yield from ("text", None, -1, 0, 2.5, [], [None], {}, {"a": 1}, np.zeros(2))
    if isinstance(value, list):
        yield value[1:]
    if isinstance(value, np.ndarray):
        yield from (value[None], value.astype(str), value.astype(complex), value.tolist())
        yield from (np.delete(value, 0, axis) for axis in range(value.ndim))
        if value.dtype.kind == "i":
            yield from (np.array(value + np.int64(1000)), np.array(-value - 1))


@pytest.mark.parametrize(
    ("model", "p"),
    [
        (small("best", "haar", "ranks"), 50),
        (small("knn", "adaptive", "robust"), 6),
        (small("lda", "whitened", "log"), 6),
        (make_pipeline(StandardScaler(), small("qda", "sparse")[-1]), 6),
        (AutoRPClassifier(random_state=0), 40),
    ],
)
def test_a_spoiled_field_is_refused_at_load_or_does_no_harm(model, p):
    X = table(p)
    record = unpack("model", model_bytes(model.fit(X, Y)))["model"]
    new, expected = X[:2], model.predict_proba(X)
    assert (estimator_from(record).predict_proba(X) == expected).all()
    for node, key in places(record):
        value = node[key]
        if isinstance(node, dict) and key not in OPTIONAL:
            del node[key]
            if (loaded := opened(record)) is not None:
                assert key in NOT_FOR_PREDICTING
                assert (loaded.predict_proba(X) == expected).all()
        for node[key] in spoiled(value):
            if (loaded := opened(record)) is not None:
                rows = (
                    new.copy() if hasattr(loaded, "feature_names_in_") else new.to_numpy(copy=True)
                )
                if key not in (0, "variables"):  # other names rightly refuse these rows
                    assert loaded.predict_proba(rows).shape == (2, 3), key
        node[key] = value


def documented_normals(seed, p, d):
    """As `VotersRecord` defines them."""
    pairs = (p * d + 1) // 2
    z = np.uint64(seed) + np.arange(1, 16 * pairs + 1, dtype=np.uint64) * 0x9E3779B97F4A7C15
    z = (z ^ (z >> 30)) * 0xBF58476D1CE4E5B9
    z = (z ^ (z >> 27)) * 0x94D049BB133111EB
    z = (z ^ (z >> 31)).reshape(pairs, 16)
    u, v = (z >> 33).astype(np.float32), ((z & 0xFFFFFFFF) >> 1).astype(np.float32)
    radius = np.sqrt(-2 * np.log((u + np.float32(0.5)).astype(float) / 2**31))
    angle = 2 * np.pi * (v.astype(float) / 2**31 - 0.5)
    both = np.stack([radius * np.cos(angle), radius * np.sin(angle)], axis=1)
    return both.reshape(-1, 16)[: p * d].reshape(p, d, 16)


@pytest.mark.parametrize("seed", [0, 12345, 2**63 - 1])
def test_the_documented_generator(seed):
    ours = normals(np.array([seed]), 333, 3)[0]
    np.testing.assert_allclose(ours, documented_normals(seed, 333, 3), atol=1e-5)


@pytest.mark.parametrize("projection", ["gaussian", "haar"])
def test_plain_numpy_decodes_a_wide_ensemble(projection):
    model, new = small("lda", projection)[-1].fit(table(50), Y), table(50, seed=1)
    voters = estimator_record(model)["voters"]
    winners, states, basis = voters["winners"], voters["states"], voters["basis"]
    x = (new.to_numpy() - voters["centre"]) * voters["scale"]
    for b, votes in enumerate(model.individual_votes(new).T):
        g, lane = divmod(b, 16)
        noise = documented_normals(winners["seed"][g], 50, voters["d"])[..., lane]
        z = x @ basis @ winners["weights"][g, ..., lane]
        z += (x - x @ basis @ basis.T) @ noise @ winners["mixing"][g, ..., lane]
        scores = z @ states["slopes"][g, ..., lane].T + states["intercepts"][g, :, lane]
        assert (scores.argmax(axis=1) == votes).all()


@pytest.mark.parametrize(("n", "expected"), [(24, {"gaussian", "laplace"}), (12, {"ridge"})])
def test_plain_numpy_decodes_autos_limits(n, expected):
    model = AutoRPClassifier(random_state=0).fit(table(50)[:n], Y[:n])
    new = table(50, seed=1).to_numpy()
    record, kinds = estimator_record(model), set()
    for member, votes in zip(record["members"], votes_of(model.members_, new, 3), strict=True):
        if "limit" not in member:
            continue
        view = record["views"][member["view"]]
        x = estimator_from(view["preprocessor"]).transform(new[:, view["columns"]])
        z = (x - view["centre"]) * view["weights"]
        inside = z @ view["basis"]
        z = np.c_[inside, np.sqrt(((z**2).sum(axis=1) - (inside**2).sum(axis=1)).clip(0))]
        if "anchors" in member:
            mapping = member["mapping"]
            r = cdist(z @ mapping if mapping.ndim == 2 else z * mapping, member["anchors"])
            z = np.exp(-r if member["limit"] == "laplace" else -2 * r**2)
        t = 2 * np.tanh((z @ member["coefficients"] + member.get("intercepts", 0)) / 2)
        np.testing.assert_allclose(votes, (1 + t - t.mean(axis=1)[:, None]) / 3, atol=1e-6)
        kinds.add(member["limit"])
    assert kinds >= expected
