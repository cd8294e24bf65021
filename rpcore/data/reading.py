"""The reader's public names."""

# ruff: noqa: F401
from rpcore.data.dataset import Question
from rpcore.data.roles import Roles
from rpcore.reading.page import CLS_ORDERS, NO_HEADER, Layout
from rpcore.reading.source import LIMITS, Upload
from rpcore.reading.table import Table, preview
from rpcore.roles.batches import batch_columns
from rpcore.roles.categories import class_names
from rpcore.roles.loading import load_table, make_dataset, read_table
from rpcore.roles.new_samples import read_samples
from rpcore.roles.sorting import looks_like_sample_sheet, sort_files
