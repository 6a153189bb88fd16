"""A table as CSV, LaTeX and HTML. The index is never written: keep what matters in columns."""

from typing import Any

import pandas as pd

from treevo.study import text


def to_csv(table: pd.DataFrame) -> str:
    # Six digits are more than any result means, and hide the last bit of another machine's sums.
    safe = table.astype(object).map(
        lambda cell: f"{cell:.6g}" if _is_fraction(cell) else text.spreadsheet(_whole(cell))
    )
    return safe.rename(columns=text.spreadsheet).to_csv(index=False, lineterminator="\n")


def to_latex(table: pd.DataFrame) -> str:
    """A `tabular` for the booktabs package."""
    alignment = "".join("r" if dtype.kind in "iuf" else "l" for dtype in table.dtypes)
    header, *body = (
        " & ".join(map(text.latex, cells)) + r" \\"
        for cells in (table.columns, *_readable(table).to_numpy())
    )
    top, bottom = [rf"\begin{{tabular}}{{{alignment}}}", r"\toprule"], [r"\bottomrule"]
    return "\n".join([*top, header, r"\midrule", *body, *bottom, r"\end{tabular}", ""])


def to_html(table: pd.DataFrame) -> str:
    with pd.option_context("display.max_colwidth", None):
        html = _readable(table).to_html(index=False, border=0, classes="tex2jax_ignore")
    return html.replace("$", "<span>&#36;</span>")


def _readable(table: pd.DataFrame) -> pd.DataFrame:
    def readable(cell: Any) -> str:
        if pd.isna(cell):
            return ""
        return text.number(cell) if type(cell) in (int, float) else str(cell)

    shown = table.astype(object).map(readable)
    # Shares line up, and compare at a glance, when a column keeps its trailing zeros.
    for name, cells in table.select_dtypes("float").items():
        sizes = cells.abs().dropna()
        if (sizes < 10).all() and not sizes.between(0, 0.0005, "neither").any() and any(sizes % 1):
            shown[name] = cells.map("{:.3f}".format, na_action="ignore").fillna("")
    return shown


def _is_fraction(cell: Any) -> bool:
    return isinstance(cell, float) and cell == cell and not (cell.is_integer() and abs(cell) < 1e15)


def _whole(cell: Any) -> Any:
    return str(int(cell)) if isinstance(cell, float) and cell.is_integer() else cell
