"""Files as people save them, turned into a Dataset.

bytes (source) -> cells (formats, grid) -> named columns (header, orientation, sample_sheet)
-> Table (loading) -> Dataset (labels, subjects, variables, assembly)
"""

from rpcore.data.reading.assembly import make_dataset, read_table
from rpcore.data.reading.header import NO_HEADER
from rpcore.data.reading.labels import class_names
from rpcore.data.reading.limits import LIMITS
from rpcore.data.reading.loading import load_table
from rpcore.data.reading.samples import read_samples
from rpcore.data.reading.source import Upload
from rpcore.data.reading.table import Layout, Table, preview

__all__ = [
    "LIMITS",
    "NO_HEADER",
    "Layout",
    "Table",
    "Upload",
    "class_names",
    "load_table",
    "make_dataset",
    "preview",
    "read_samples",
    "read_table",
]
