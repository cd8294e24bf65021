"""DataFrames, and the files that keep their columns' types: Parquet, SPSS, Stata, SAS, AnnData."""

import re
from typing import IO, Any, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
from pandas.api.types import is_float_dtype, is_integer_dtype

from rpcore.data.dataset import DataError
from rpcore.reading.limits import check_bytes, check_shape
from rpcore.reading.source import Source, open_binary, read_start
from rpcore.reading.spellings import Cells

_SIGNATURES = {
    rb"PAR1\x15": "parquet",
    rb"\x89HDF": "h5ad",
    rb"\$FL[23]": "sav",
    rb"<stata_dta>|[n-s][\x01\x02]\x01": "dta",
    rb"\0{12}\xc2\xea\x81\x60": "sas7bdat",
    rb"HEADER RECORD\*{7}LIB": "xport",
}
_EXACT = 2**53  # larger whole numbers are codes, and a float would change their last digits


class Typed(NamedTuple):
    """A table with what its format states: of the variables, and how many columns describe rows."""

    kind: str
    frame: pd.DataFrame
    variables: pd.DataFrame = pd.DataFrame()
    n_describing: int = 0


def read_typed(source: Source) -> Typed | None:
    """None for a workbook or a text file."""
    if isinstance(source, pd.DataFrame):
        return Typed("frame", source)
    if hasattr(source, "var_names"):
        return _annotated_matrix(*(getattr(source, part) for part in ("obs", "var", "X")))
    start = read_start(source)
    for signature, kind in _SIGNATURES.items():
        if re.match(signature, start):
            with open_binary(source) as stream:
                try:
                    return _READERS.get(kind, _read_labelled)(stream, kind)
                except DataError:
                    raise
                except Exception as error:  # each of the libraries has its own kinds
                    raise DataError(f"The {kind} file is damaged. Save it again.") from error
    return None


def frame_cells(frame: pd.DataFrame) -> tuple[Cells, int]:
    """The cells below a row of column names, and how many columns the index takes on the left."""
    if frame.empty:
        raise DataError("The table is empty. Choose one with rows and columns.")
    check_shape(*frame.shape)
    index = frame.index
    counts_rows = index.name is None and index.equals(pd.RangeIndex(len(frame)))
    levels = [] if counts_rows else [index.get_level_values(i) for i in range(index.nlevels)]
    words = [_heading(name) for name in [*(level.name for level in levels), *frame.columns]]
    stored = np.full((len(frame) + 1, len(words)), np.nan, order="F")
    codes = np.full(stored.shape, -1, np.int32, order="F")
    codes[0] = np.arange(len(words))

    dtypes = frame.dtypes.tolist()
    is_number = {dtype: is_float_dtype(dtype) or is_integer_dtype(dtype) for dtype in set(dtypes)}
    at = np.flatnonzero([is_number[dtype] for dtype in dtypes])
    stored[1:, len(levels) + at] = frame.iloc[:, at].to_numpy(float, na_value=np.nan)
    exact = [j for j in at if dtypes[j].kind == "f" or not abs(stored[1, len(levels) + j]) > _EXACT]
    others = dict(enumerate(levels))
    for j in np.setdiff1d(range(len(dtypes)), exact):
        others[len(levels) + j] = frame.iloc[:, j]
    for j, column in others.items():
        values = column.to_numpy(object)
        is_float = np.array([isinstance(value, float) for value in values])
        rows = np.flatnonzero(~pd.isna(values) & ~is_float)
        stored[1:, j] = np.where(is_float, values, np.nan)
        codes[rows + 1, j] = len(words) + np.arange(len(rows))
        words += map(str, values[rows])
    return Cells(pa.array(words, pa.string()), codes, stored), len(levels)


def _heading(name: object) -> str:
    if isinstance(name, tuple):
        return " ".join(map(_heading, name))
    return "" if name is None else str(name)


def _read_parquet(stream: IO[bytes], kind: str) -> Typed:
    about = pq.read_metadata(stream)
    check_shape(about.num_rows, about.num_columns)
    check_bytes(sum(about.row_group(i).total_byte_size for i in range(about.num_row_groups)))
    # Repeated text is stored once, so its full size shows only after a look at the codes.
    text = [f.name for f in about.schema.to_arrow_schema() if not pa.types.is_primitive(f.type)]
    table = pq.ParquetFile(stream, metadata=about, read_dictionary=text).read()
    check_bytes(sum(_unpacked_size(part) for column in table.columns for part in column.chunks))
    return Typed(kind, table.to_pandas(split_blocks=table.num_rows > table.num_columns))


def _unpacked_size(values: pa.Array) -> int:
    if pa.types.is_dictionary(values.type):
        return int(values.dictionary.nbytes * len(values) / max(len(values.dictionary), 1))
    return values.nbytes


def _read_labelled(stream: IO[bytes], kind: str) -> Typed:
    """A statistics package's file. ReadStat makes gaps of the codes that it declares missing."""
    import pyreadstat

    read = getattr(pyreadstat, f"read_{kind}")
    about = read(stream, metadataonly=True)[1]
    check_shape(about.number_rows or 1, about.number_columns)
    stream.seek(0)
    frame, about = read(stream)
    for name, labels in about.variable_value_labels.items():
        known = frame[name].dropna()
        if known.isin(labels).all():  # else only a scale's ends, or its special codes, have labels
            names = dict.fromkeys(labels[code] for code in sorted(set(known)))
            is_ordered = about.variable_measure.get(name) == "ordinal"
            frame[name] = pd.Categorical(frame[name].map(labels), list(names), is_ordered)
    return Typed(kind, frame, pd.DataFrame({"label": about.column_names_to_labels}))


def _read_h5ad(stream: IO[bytes], kind: str) -> Typed:
    try:
        import h5py
        from anndata.io import read_elem
    except ImportError as error:
        raise DataError('To read .h5ad files, run: pip install "anndata>=0.11"') from error
    with h5py.File(stream) as file:
        samples, variables = read_elem(file["obs"]), read_elem(file["var"])
        check_shape(len(samples), len(variables))
        return _annotated_matrix(samples, variables, read_elem(file["X"]))


def _annotated_matrix(samples: pd.DataFrame, variables: pd.DataFrame, X: Any) -> Typed:
    check_shape(len(samples), len(variables))
    if X is None:
        raise DataError("The AnnData has no X. Put the layer that you want to analyse there.")
    values = pd.DataFrame(
        X.toarray() if hasattr(X, "toarray") else X, samples.index, variables.index
    )
    return Typed("anndata", pd.concat([samples, values], axis=1), variables, samples.shape[1])


_READERS = {"parquet": _read_parquet, "h5ad": _read_h5ad}
