"""The files that an analysis gives, for the command line and the dashboard alike."""

from collections.abc import Callable
from typing import NamedTuple

from rpcore.analysis.analysis import Analysis
from rpcore.export.script import PROJECT_NAME, script
from rpcore.export.spreadsheets import csv_archive, xlsx_bytes
from rpcore.storage.model_file import model_bytes


class Output(NamedTuple):
    """One kind of file. `make` takes the analysis, and whether to include the variables."""

    title: str
    file_name: str
    purpose: str
    make: Callable[[Analysis, bool], bytes]


REPORT = Output(
    "Report",
    "report.html",
    "For a co-author: one file that opens offline, with figures and a methods paragraph.",
    lambda analysis, with_list: analysis.report_html(with_list).encode(),
)
PROJECT = Output(
    "Project file",
    PROJECT_NAME,
    "The data, your choices and the finished results. Open it in the dashboard to go on.",
    lambda analysis, _: analysis.to_bytes(),
)
MODEL = Output(
    "Model file",
    "model.rpcore",
    "To predict next month's samples. It can hold your training data.",
    lambda analysis, with_list: model_bytes(analysis.fitted_model(with_list=with_list)),
)
PANEL = Output(
    "Panel model",
    "panel.rpcore",
    "A model that needs only the panel's variables.",
    lambda analysis, _: model_bytes(analysis.panel_model()),
)
SCRIPT = Output(
    "Python script",
    "reproduce.py",
    "It gives the same numbers again. Run it in the folder of your files.",
    lambda analysis, with_list: script(analysis.findings(with_list)).encode(),
)
WORKBOOK = Output(
    "Tables for Excel",
    "tables.xlsx",
    "The measures, the variables, the panel and every sample's votes, a sheet for each.",
    lambda analysis, with_list: xlsx_bytes(analysis.findings(with_list).tables),
)
ARCHIVE = Output(
    "Tables as CSV",
    "tables.zip",
    "The same tables, in one zip file.",
    lambda analysis, with_list: csv_archive(analysis.findings(with_list).tables),
)
