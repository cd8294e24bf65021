"""One small adapter for each known format. It returns a Table, or None for other files."""

from rpcore.data.reading.formats.gct import read_gct
from rpcore.data.reading.formats.geo import read_series_matrix
from rpcore.data.reading.formats.orange import read_orange
from rpcore.data.reading.formats.programs import read_program
from rpcore.data.reading.parsing.page import Page
from rpcore.data.reading.table import Table


def read_known_format(page: Page) -> Table | None:
    return read_gct(page) or read_series_matrix(page) or read_orange(page) or read_program(page)
