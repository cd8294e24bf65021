"""A damaged file gets one line, before it can take much time or memory."""

import io
import json
import tracemalloc
import zipfile

import numpy as np
import pytest

from rpcore import DataError, RPEnsembleClassifier
from rpcore.storage.model_file import model_bytes, model_from_bytes

HEADING = '{"format": "rpcore-model", "version": 2, "more": '


def archive(text, **arrays):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as file:
        file.writestr("model.json", text)
        for name, array in arrays.items():
            with file.open(f"{name}.npy", "w") as member:
                np.save(member, array)
    return buffer.getvalue()


def test_any_flipped_bit_gives_one_line_or_does_no_harm():
    X, y = np.random.default_rng(0).normal(size=(20, 3)), np.arange(20) % 2
    model = RPEnsembleClassifier(n_estimators=2, n_candidates=2, random_state=0).fit(X, y)
    data, lines = model_bytes(model), []
    directory = data.rindex(b"PK\x01\x02")  # with the version that is needed to unpack
    for place in [*range(0, len(data), 17), *range(directory, len(data))]:
        damaged = bytearray(data)
        damaged[place] ^= 0x80
        try:
            assert (model_from_bytes(bytes(damaged)).predict(X) == model.predict(X)).all()
        except DataError as error:
            lines.append(str(error))
    assert len(lines) > 50
    assert not any("\n" in line for line in lines)


@pytest.mark.parametrize("kind", ["one array many times", "many empty lists"])
def test_a_small_file_cannot_unpack_to_a_huge_one(kind):
    if kind == "many empty lists":
        data = archive(HEADING + "[" + "[]," * 3_000_000 + "[]]}")
    else:
        data = archive(HEADING + json.dumps([{"array": "a.npy"}] * 600) + "}", a=np.zeros(10**6))
    tracemalloc.start()
    with pytest.raises(DataError, match="is damaged"):
        model_from_bytes(data)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 50e6
