"""How large a table may be."""

from treevo.datasets.errors import Report

MAX_BYTES = 200_000_000  # of a file, and of an xlsx file once unpacked
MAX_CELLS = 20_000_000
MAX_COLUMNS = 10_000
MAX_CATEGORIES = 10_000  # in one column


def check_bytes(size: int, what: str, report: Report) -> None:
    if size > MAX_BYTES:
        raise report.error(
            f"{what} {size / 1e6:,.0f} MB, and the limit is {MAX_BYTES / 1e6:,.0f} MB. "
            "Save a sample of its rows."
        )


def check_shape(cells: int, columns: int, report: Report) -> None:
    if columns > MAX_COLUMNS:
        raise report.error(f"it has {columns:,} columns, and the limit is {MAX_COLUMNS:,}.")
    if cells > MAX_CELLS:
        raise report.error(
            f"it has more cells than the limit of {MAX_CELLS:,}. Save a sample of its rows."
        )


def check_categories(count: int, column: str, report: Report) -> None:
    if count > MAX_CATEGORIES:
        raise report.error(
            f"column {column!r} has {count:,} categories, and the limit is {MAX_CATEGORIES:,}. "
            f"Leave it out with drop=[{column!r}]."
        )
