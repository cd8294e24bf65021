import io

import numpy as np
import pandas as pd
import pytest
import xlsxwriter

from rpcore.data.reading import Upload


@pytest.fixture
def clean():
    """Twelve named samples, three variables and two classes."""
    rng = np.random.default_rng(0)
    frame = pd.DataFrame((rng.random((12, 3)) * [1, 90, 4000]).round(2), columns=["a", "b", "c"])
    frame.insert(0, "id", [f"s{i}" for i in range(12)])
    frame["status"] = ["ill", "well"] * 6
    return frame


@pytest.fixture
def same(clean):
    def check(data):
        assert list(data.X.index) == list(clean["id"])
        assert list(data.X.columns) == ["a", "b", "c"]
        assert list(data.y) == list(clean["status"])
        assert data.groups is None
        np.testing.assert_array_equal(data.X, clean[["a", "b", "c"]])

    return check


@pytest.fixture
def upload():
    def make(content, name="data.csv"):
        if isinstance(content, pd.DataFrame):
            content = content.to_csv(index=False)
        return Upload(name, content.encode() if isinstance(content, str) else content)

    return make


@pytest.fixture
def workbook():
    def make(edit=None, **sheets):
        buffer = io.BytesIO()
        with xlsxwriter.Workbook(buffer, {"in_memory": True}) as book:
            for name, rows in sheets.items():
                sheet = book.add_worksheet(name)
                if isinstance(rows, pd.DataFrame):
                    rows = [list(rows), *rows.to_numpy().tolist()]
                for i, row in enumerate(rows):
                    sheet.write_row(i, 0, row)
                if edit:
                    edit(sheet)
        return Upload("book.xlsx", buffer.getvalue())

    return make


@pytest.fixture
def counts():
    """Ten genes in rows, and six samples in columns."""
    values = np.random.default_rng(2).integers(20, 900, (10, 6))
    return pd.DataFrame(values, [f"g{i}" for i in range(10)], [f"S{i}" for i in range(1, 7)])


@pytest.fixture
def design(counts, upload):
    """The sample sheet of `counts`, in another order."""
    frame = pd.DataFrame({"sample": counts.columns, "group": list("aaabbb")})
    return upload(frame[::-1], "design.csv")


@pytest.fixture
def study():
    rng = np.random.default_rng(1)
    frame = pd.DataFrame(rng.normal(size=(40, 2)).round(4), columns=["a", "b"])
    return frame.assign(status=["ill"] * 20 + ["well"] * 20)
