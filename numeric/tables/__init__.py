"""The one reader of CSV, TSV and spreadsheet files. Reading cells as text needs no NumPy."""

from numeric.tables.reading import parse_table, read_table
from numeric.tables.table import Row, Table, fold

__all__ = ["Row", "Table", "fold", "parse_table", "read_table"]
