"""A table as CSV, LaTeX and HTML. The index is never written: keep what matters in columns."""

from dataclasses import dataclass
from typing import Any

import pandas as pd

from treevo.study import text

LONGEST_LINE = 45  # letters, after which a column of LaTeX wraps


@dataclass(frozen=True)
class Bold:
    """A cell that stands out, where the format allows it."""

    words: str

    def __str__(self) -> str:
        return self.words


def to_csv(table: pd.DataFrame) -> str:
    # Six digits are more than any result means, and hide the last bit of another machine's sums.
    safe = table.astype(object).map(
        lambda cell: f"{cell:.6g}" if _is_fraction(cell) else text.spreadsheet(_whole(cell))
    )
    return safe.rename(columns=text.spreadsheet).to_csv(index=False, lineterminator="\n")


def to_latex(table: pd.DataFrame) -> str:
    """A `tabular` for the booktabs package. With graphicx too, it shrinks if it is too wide."""
    shown = _readable(table)
    cells = shown.map(text.latex)
    cells = cells.mask(_bold(table), cells.map(r"\textbf{{{}}}".format))
    alignment = "".join(
        _alignment(dtype.kind, shown.iloc[:, at]) for at, dtype in enumerate(table.dtypes)
    )
    lines = (map(text.latex, table.columns), *cells.to_numpy())
    header, *body = (" & ".join(line) + r" \\" for line in lines)
    top = [r"{\sbox0{%", rf"\begin{{tabular}}{{{alignment}}}", r"\toprule"]
    shrink = (
        r"\ifdefined\resizebox\ifdim\wd0>\linewidth\sbox0{\resizebox{\linewidth}{!}{\box0}}\fi\fi"
    )
    bottom = [r"\bottomrule", r"\end{tabular}}%", shrink, r"\noindent\usebox0}%"]
    return "\n".join([*top, header, r"\midrule", *body, *bottom, ""])


def to_html(table: pd.DataFrame) -> str:
    shown = _readable(table)
    # Marked by characters that no name holds, since pandas escapes every cell.
    shown = shown.mask(_bold(table), shown.map("\ufdd0{}\ufdd1".format))
    with pd.option_context("display.max_colwidth", None):
        html = shown.to_html(index=False, border=0, classes="tex2jax_ignore")
    return html.translate({ord("$"): "<span>&#36;</span>", 0xFDD0: "<b>", 0xFDD1: "</b>"})


def _bold(table: pd.DataFrame) -> Any:
    return table.astype(object).map(lambda cell: isinstance(cell, Bold)).to_numpy(bool)


def _alignment(kind: str, cells: pd.Series) -> str:
    if kind in "iuf" or any(" ± " in cell[:12] and len(cell) < 24 for cell in cells):
        return "r"
    return f"p{{{LONGEST_LINE // 2}em}}" if any(len(cell) > LONGEST_LINE for cell in cells) else "l"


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
    if isinstance(cell, Bold):
        return cell.words
    return str(int(cell)) if isinstance(cell, float) and cell.is_integer() else cell
