"""DataFrames and Parquet files, whose numbers never pass through text."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
from pandas.api.types import is_float_dtype, is_integer_dtype

from rpcore.data.dataset import DataError
from rpcore.data.reading.limits import check_bytes, check_shape
from rpcore.data.reading.parsing.grid import STORED, Cells, as_slice
from rpcore.data.reading.parsing.source import CHUNK, File, open_binary

_EXACT = 2**53  # larger whole numbers are codes, and a float would change their last digits


def scan_frame(frame: pd.DataFrame) -> tuple[Cells, int]:
    """The cells below a row of column names, and how many columns the index takes on the left."""
    if frame.empty:
        raise DataError("The table is empty. Choose one with rows and columns.")
    check_shape(*frame.shape)
    index = frame.index
    counts_rows = index.name is None and index.equals(pd.RangeIndex(len(frame)))
    levels = [] if counts_rows else [index.get_level_values(i) for i in range(index.nlevels)]
    names = [_heading(name) for name in [*(level.name for level in levels), *frame.columns]]
    numbers = np.empty((len(frame) + 1, len(names)), order="F")
    body = numbers[1:, len(levels) :]

    dtypes = frame.dtypes.tolist()
    stored = {dtype: is_float_dtype(dtype) or is_integer_dtype(dtype) for dtype in set(dtypes)}
    is_stored = np.array([stored[dtype] for dtype in dtypes])
    for start in range(0, len(dtypes), step := CHUNK // len(frame) + 1):
        at = as_slice(start + np.flatnonzero(is_stored[start : start + step]))
        body[:, at] = frame.iloc[:, at].to_numpy(float, na_value=np.nan)
    is_stored &= ~(np.abs(np.where(is_stored, body[0], 0)) >= _EXACT) | np.array(
        [dtype.kind == "f" for dtype in dtypes]
    )

    others = dict(enumerate(map(pd.Series, levels)))
    others |= {len(levels) + int(j): frame.iloc[:, j] for j in np.flatnonzero(~is_stored)}
    word_at, words = [np.arange(len(names))], [pa.array(names, pa.large_string())]
    for j, column in others.items():
        numbers[1:, j], rows, text = _mixed(column)
        word_at.append((rows + 1) * len(names) + j)
        words.append(pa.array(text, pa.large_string()))
    at = np.concatenate(word_at)
    order = np.argsort(at, kind="stable")
    styles = np.full(numbers.shape, STORED, np.uint8, order="F")
    return Cells(numbers, styles, at[order], pa.concat_arrays(words).take(order)), len(levels)


def _heading(name: object) -> str:
    if isinstance(name, tuple):
        return " ".join(map(_heading, name))
    return "" if name is None else str(name)


def _mixed(column: pd.Series) -> tuple[np.ndarray, np.ndarray, list[str]]:
    """A column's floats, and the rows and the text of its other values."""
    values = column.to_numpy(object)
    known = ~pd.isna(values)
    is_float = np.array([isinstance(value, float) for value in values])
    rows = np.flatnonzero(known & ~is_float)
    return np.where(is_float, values, np.nan), rows, list(map(str, values[rows]))


def read_parquet(file: File) -> pd.DataFrame:
    with open_binary(file) as stream:
        try:
            about = pq.read_metadata(stream)
            check_shape(about.num_rows, about.num_columns)
            groups = map(about.row_group, range(about.num_row_groups))
            check_bytes(sum(group.total_byte_size for group in groups))
            # Repeated text is stored once, so its full size shows only after a look at the codes.
            fields = about.schema.to_arrow_schema()
            text = [field.name for field in fields if not pa.types.is_primitive(field.type)]
            table = pq.ParquetFile(stream, metadata=about, read_dictionary=text).read()
            check_bytes(sum(_unpacked_size(part) for c in table.columns for part in c.chunks))
            return table.to_pandas(split_blocks=table.num_rows > table.num_columns)
        except (pa.ArrowException, OSError, KeyError) as error:
            raise DataError("The Parquet file is damaged. Save it again.") from error


def _unpacked_size(values: pa.Array) -> int:
    if pa.types.is_dictionary(values.type):
        return int(values.dictionary.nbytes * len(values) / max(len(values.dictionary), 1))
    return values.nbytes
