"""Files as people save them, turned into a Dataset.

A file becomes a grid of cells (parsing). An adapter (formats) or else guesswork (plain) makes a
Table of it, which `loading` joins with its sample sheet. `assembly` gives each column its role.
"""

from rpcore.data.reading.assembly import make_dataset, read_table
from rpcore.data.reading.identifiers import batch_columns
from rpcore.data.reading.labels import class_names
from rpcore.data.reading.layout import CLS_ORDERS, NO_HEADER, Layout
from rpcore.data.reading.limits import LIMITS
from rpcore.data.reading.loading import load_table
from rpcore.data.reading.parsing.source import Upload
from rpcore.data.reading.samples import read_samples
from rpcore.data.reading.sorting import looks_like_sample_sheet, sort_files
from rpcore.data.reading.table import Table, preview

__all__ = [
    "CLS_ORDERS",
    "LIMITS",
    "NO_HEADER",
    "Layout",
    "Table",
    "Upload",
    "batch_columns",
    "class_names",
    "load_table",
    "looks_like_sample_sheet",
    "make_dataset",
    "preview",
    "read_samples",
    "read_table",
    "sort_files",
]
