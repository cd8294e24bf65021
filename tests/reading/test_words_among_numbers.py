"""Cells below and above the measuring range."""

import numpy as np
import pandas as pd
import pytest

from rpcore.data.dataset import DataError
from rpcore.data.reading import read_samples, read_table

MEASURED = list(np.arange(15) * 7.5 + 100)


@pytest.mark.parametrize("turned", [False, True])
@pytest.mark.parametrize(
    ("word", "value"),
    [(">6000", 6000), ("≥ 6e3", 6000), (">6,000.5", 6000.5)]
    + [(word, 205) for word in (">ULOQ", "OVER", "OVRFLW", "OOR >", "Saturated", "High")]
    + [(word, np.nan) for word in ("N/F", "Filtered", "no peak", "<5", "Low")],
)
def test_a_word_in_most_of_a_column(word, value, turned, study, upload):
    frame = study.assign(marker=[word] * 25 + MEASURED).rename(index="s{}".format)
    data = read_table(upload((frame.T if turned else frame).to_csv()), "status")
    np.testing.assert_array_equal(data.X["marker"], [value] * 25 + MEASURED)
    notes = " ".join(data.notes)
    assert ("Read as gaps" in notes) == np.isnan(value) != ("above the measuring range" in notes)


def test_a_limit_follows_the_decimal_mark(study, upload):
    text = study.assign(marker=[">2,5", ">6.000"] + ["1,25", "1,5"] * 19)
    data = read_table(upload(text.to_csv(sep=";", decimal=",", index=False)), "status")
    assert list(data.X["marker"][:3]) == [2.5, 6000, 1.25]


@pytest.mark.parametrize(
    "values",
    [
        ["vehicle"] * 5 + [1, 2, 5, 10, 20],
        ["low", "high"] * 13 + MEASURED[1:],
        ["<30", "30-50", ">50", ">50"],
    ],
)
def test_categories_stay_text(values, study, upload):
    frame = study.assign(k=values * (40 // len(values)))
    assert read_table(upload(frame), "status").roles["k"] in ("category", "ordered")


def test_new_samples_above_the_range(upload):
    def read(*cells):
        frame = pd.DataFrame({"id": [f"s{i}" for i in range(len(cells))], "a": cells, "b": 1.5})
        return read_samples(upload(frame), ["a", "b"])["a"].iloc[0]

    assert read(">6000") == read("OVER", ">6000") == 6000
    assert read("OVER", *MEASURED, *MEASURED) == 205
    assert np.isnan([read("N/F"), read(*["no peak"] * 20, *MEASURED)]).all()
    for cells in [">ULOQ"], ["OVER", 3.5, 4.5]:
        with pytest.raises(DataError, match="upper limit"):
            read(*cells)
