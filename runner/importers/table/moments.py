"""Reads a table's column of dates and times."""

from datetime import UTC, datetime

from runner.base.moments import UnclearOrder, day_orders, read_moment
from runner.base.tables import Table


def read_moments(table: Table, column: str) -> dict[int, datetime]:
    """Returns them by line."""
    return table.by_line(map(moments_in(table, column, table.distinct(column)).get, table.column(column)))


def moments_in(table: Table, column: str, cells: list[str]) -> dict[str, datetime]:
    """`3/4/2026` is read as the other cells are, and refused where they do not settle it."""
    orders = {order for cell in cells for order in day_orders(cell)}
    moments = {}
    for cell in cells:
        try:
            moments[cell] = read_moment(cell, orders).astimezone(UTC)
        except UnclearOrder:
            remedy = "Day and month cannot be told apart: write it as 2026-03-01."
            raise table.wrong_cell(column, cell, remedy) from None
        except (ValueError, ArithmeticError):
            raise table.wrong_cell(column, cell, "Write a time as 2026-03-01T14:30:00Z.") from None
    return moments
