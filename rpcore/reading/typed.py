"""DataFrames, and the files that keep their columns' types: Parquet, SPSS, Stata, SAS, AnnData."""

import re
from typing import IO, Any, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from rpcore.data.dataset import DataError
from rpcore.reading.grid import Grid, object_grid
from rpcore.reading.names import VOCABULARY
from rpcore.reading.source import Source, check_shape, check_size, open_binary, read_bytes

_EXACT = 2**53  # larger whole numbers are codes, and a float would change their last digits


class Typed(NamedTuple):
    """A table with what its format states: of the variables, and how many columns describe rows."""

    kind: str
    frame: pd.DataFrame
    variables: pd.DataFrame = pd.DataFrame()
    n_describing: int = 0


def read_typed(source: Source) -> Typed | None:
    """The table, or None if the source is a workbook or a text file."""
    if isinstance(source, pd.DataFrame):
        return Typed("frame", source)
    if hasattr(source, "var_names"):
        return _annotated_matrix(*(getattr(source, part) for part in ("obs", "var", "X")))
    start, signatures = read_bytes(source, 200).decode("latin-1"), VOCABULARY["signatures"]
    for kind in (kind for kind in signatures if re.match(signatures[kind], start)):
        read = {"parquet": _read_parquet, "h5ad": _read_h5ad}.get(kind, _read_labelled)
        with open_binary(source) as stream:
            try:
                return read(stream, kind)
            except DataError:
                raise
            except Exception as error:  # each of the libraries has its own kinds
                raise DataError(f"The {kind} file is damaged. Save it again.") from error
    return None


def frame_grid(frame: pd.DataFrame) -> Grid:
    """The cells below a row of names. Unless it only counts the rows, the index comes first."""
    if frame.empty:
        raise DataError("The table is empty. Choose one with rows and columns.")
    check_shape(*frame.shape)
    names = [" ".join(map(str, n)) if isinstance(n, tuple) else str(n) for n in frame.columns]
    if frame.index.name is not None or not frame.index.equals(pd.RangeIndex(len(frame))):
        names = ["" if name is None else str(name) for name in frame.index.names] + names
        frame = pd.concat([frame.index.to_frame(), frame], axis=1)
    kinds = np.array([dtype.kind for dtype in frame.dtypes])
    numbers = np.full((len(frame) + 1, len(names)), np.nan, order="F")
    # A few columns at a time, so that pandas makes no second copy of them all.
    for at in np.array_split(np.flatnonzero(is_number := np.isin(kinds, list("fiu"))), 20):
        numbers[1:, at] = frame.iloc[:, at].to_numpy(float)
    others = np.flatnonzero(~is_number | ((kinds != "f") & (np.abs(numbers[1]) > _EXACT)))
    values = frame.iloc[:, others].astype(object).to_numpy()
    i, j = np.nonzero(pd.notna(values))
    rows, columns = np.r_[[0] * len(names), i + 1], np.r_[: len(names), others[j]]
    return object_grid(numbers, rows, columns, np.append(np.array(names, object), values[i, j]))


def _read_parquet(stream: IO[bytes], kind: str) -> Typed:
    about = pq.read_metadata(stream)
    check_shape(about.num_rows, about.num_columns)
    check_size(bytes=sum(about.row_group(i).total_byte_size for i in range(about.num_row_groups)))
    # Repeated text is stored once, so its full size shows only after a look at the codes.
    text = [f.name for f in about.schema.to_arrow_schema() if not pa.types.is_primitive(f.type)]
    table = pq.ParquetFile(stream, metadata=about, read_dictionary=text).read()
    coded = [c for column in table for c in column.chunks if pa.types.is_dictionary(c.type)]
    check_size(bytes=sum(c.dictionary.nbytes * len(c) / max(len(c.dictionary), 1) for c in coded))
    return Typed(kind, table.to_pandas(split_blocks=table.num_rows > table.num_columns))


def _read_labelled(stream: IO[bytes], kind: str) -> Typed:
    """Read a statistics package's file. ReadStat makes gaps of the codes declared missing."""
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
    X = pd.DataFrame(X.toarray() if hasattr(X, "toarray") else X, samples.index, variables.index)
    return Typed("anndata", pd.concat([samples, X], axis=1), variables, samples.shape[1])
