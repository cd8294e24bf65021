"""The reader's public names."""

from rpcore.data.dataset import Question
from rpcore.data.roles import Roles
from rpcore.reading.layout import CLS_ORDERS, NO_HEADER, Layout
from rpcore.reading.limits import LIMITS
from rpcore.reading.source import Upload
from rpcore.reading.table import Table, preview
from rpcore.roles.batches import batch_columns
from rpcore.roles.labels import class_names
from rpcore.roles.loading import load_table, make_dataset, read_table
from rpcore.roles.new_samples import read_samples
from rpcore.roles.sorting import looks_like_sample_sheet, sort_files

__all__ = [
    "CLS_ORDERS",
    "LIMITS",
    "NO_HEADER",
    "Layout",
    "Question",
    "Roles",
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
