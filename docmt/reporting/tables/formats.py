"""Writes a table as plain text, Markdown, CSV or LaTeX. Whatever its cells say stays text."""

import re
import unicodedata
from collections.abc import Mapping, Sequence
from typing import Any

from docmt.reporting.tables.table import Table, TableCell
from docmt.spreadsheets import csv_text

LATEX_SYMBOLS = {
    **{symbol: "\\" + symbol for symbol in "&%$#_{}"},
    **{symbol: "{" + symbol + "}" for symbol in "[]*`"},  # or they are read as arguments and ligatures
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar\allowbreak{}",
    '"': r'\texttt{"}',
    "–": r"\textendash{}",
    "±": r"$\pm$",
    "†": r"$\dagger$",
    "‡": r"$\ddagger$",
    "↓": r"$\downarrow$",
    "ß": r"\ss{}",
}
LATEX_ACCENTS = dict(zip("\u0300\u0301\u0302\u0303\u0308\u030c\u0327", "`'^~\"vc", strict=True))
LATEX_MARKS = {"*": "*", "†": r"\dagger", "‡": r"\ddagger", "↓": r"\downarrow"}

# Only a document class defines \section, which tells a bare run from an \input.
LATEX_OPENING = r"""% Compile this file alone, or \input it.
% It needs booktabs. With graphicx, a wide table shrinks to fit.
\ifdefined\section\def\docmtend{}\else
  \documentclass{article}\usepackage{booktabs,graphicx}\usepackage[margin=2cm]{geometry}
  \begin{document}\def\docmtend{\end{document}}
\fi
\begin{table}[htbp]
\centering
\providecommand{\resizebox}[3]{#3}"""


def _one_line(text: str) -> str:
    return "".join(" " if unicodedata.category(c) in ("Cc", "Zl", "Zp") else c for c in text)


def _width(text: str) -> int:
    return sum(0 if unicodedata.combining(c) else 1 + (unicodedata.east_asian_width(c) in "WF") for c in text)


def _aligned(rows: list[list[str]], label_columns: int) -> list[list[str]]:
    widths = [max(3, *map(_width, column)) for column in zip(*rows, strict=True)]

    def pad(index: int, text: str) -> str:
        space = " " * (widths[index] - _width(text))
        return text + space if index < label_columns else space + text

    return [[pad(index, text) for index, text in enumerate(row)] for row in rows]


def _after_value(cell: TableCell) -> str:
    """What follows a cell's number, apart from its mark."""
    return f" ± {cell.deviation}" if cell.deviation else ""


def _remark(cell: TableCell) -> str:
    return f" ({cell.remark})" if cell.remark else ""


def to_text(table: Table) -> str:
    """For a terminal. Marks hang to the right, so that digits stay in line."""
    hang = [max(len(cell.mark) for cell in column) for column in zip(*table.rows, strict=True)]
    rows = [[_one_line(heading) + " " * hang[index] for index, heading in enumerate(table.headings)]]
    for row in table.rows:
        cells = zip(row, hang, strict=True)
        rows.append([_one_line(c.text + _after_value(c) + _remark(c)) + c.mark.ljust(n) for c, n in cells])
    header, *body = _aligned(rows, table.label_columns)
    rule = ["-" * _width(heading) for heading in header]
    lines = ["  ".join(row).rstrip() for row in (header, rule, *body)]
    return "\n".join([_one_line(table.title), "", *lines, "", *map(_one_line, table.notes)]) + "\n"


def escape_markdown(text: str) -> str:
    text = re.sub(r"[\\`*_\[\]<>|&~$#]|:(?=//)|^[-+](?= )", r"\\\g<0>", _one_line(text))
    return re.sub(r"^(\d+)([.)] )", r"\1\\\2", text)


def _markdown_cell(cell: TableCell) -> str:
    text = escape_markdown(cell.text)
    text = f"**{text}**" if cell.best else f"*{text}*" if cell.published else text
    mark = f" {escape_markdown(cell.mark)}" if cell.mark else ""
    return text + _after_value(cell) + mark + _remark(cell)


def to_markdown(table: Table) -> str:
    rows = [list(map(escape_markdown, table.headings)), *(list(map(_markdown_cell, r)) for r in table.rows)]
    header, *body = _aligned(rows, table.label_columns)
    dashes = ["-" * (_width(heading) - 1) for heading in header]
    rule = [f":{dash}" if index < table.label_columns else f"{dash}:" for index, dash in enumerate(dashes)]
    lines = [f"| {' | '.join(row)} |" for row in (header, rule, *body)]
    notes = [f"- {escape_markdown(note)}" for note in table.notes]
    return "\n".join([f"## {escape_markdown(table.title)}", "", *lines, "", *notes]).rstrip() + "\n"


def to_csv(records: Sequence[Mapping[str, Any]]) -> str:
    columns = list(dict.fromkeys(column for record in records for column in record))
    return csv_text(columns, (map(record.get, columns) for record in records))


def _latex_character(character: str) -> str:
    if character in LATEX_SYMBOLS or character.isascii():
        return LATEX_SYMBOLS.get(character, character)
    letter, *accents = list(unicodedata.normalize("NFD", character))
    if letter.isascii() and letter.isalpha() and len(accents) == 1 and accents[0] in LATEX_ACCENTS:
        return f"\\{LATEX_ACCENTS[accents[0]]}{{{letter}}}"
    return f"{{[}}U+{ord(character):04X}{{]}}"  # pdfLaTeX stops at a character that it has no font for


def escape_latex(text: str) -> str:
    return re.sub(r"([-'])(?=\1)", r"\1{}", "".join(map(_latex_character, _one_line(text))))


def _latex_cell(cell: TableCell) -> str:
    text = re.sub(r"^-(?=[\d.,]+$)", "$-$", escape_latex(cell.text))
    text = rf"\textbf{{{text}}}" if cell.best else rf"\textit{{{text}}}" if cell.published else text
    if cell.deviation:
        text += rf"{{\scriptsize\,$\pm$\,{escape_latex(cell.deviation)}}}"
    if cell.mark:
        text += rf"\rlap{{$^{{{''.join(LATEX_MARKS[sign] for sign in cell.mark)}}}$}}"
    return text + (rf"\quad{{\scriptsize{escape_latex(_remark(cell))}}}" if cell.remark else "")


def to_latex(table: Table, label: str) -> str:
    def line(cells: list[str]) -> str:
        return " & ".join(cells) + r" \\"

    lines = []
    if table.groups:
        lines.append(line([rf"\multicolumn{{{n}}}{{c}}{{{escape_latex(text)}}}" for text, n in table.groups]))
        end = 0
        for text, width in table.groups:
            end += width
            if text:
                lines.append(rf"\cmidrule(lr){{{end - width + 1}-{end}}}")
    lines.append(line([escape_latex(heading) for _, heading in table.columns]))
    for index, block in enumerate(table.blocks):
        lines.append(r"\addlinespace" if index else r"\midrule")
        lines += [line(list(map(_latex_cell, row))) for row in block]
    alignment = "l" * table.label_columns + "r" * (len(table.columns) - table.label_columns)
    return "\n".join(
        [
            LATEX_OPENING,
            rf"\caption{{{escape_latex(table.title)}}}\label{{tab:{label}}}\medskip",
            r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%",
            rf"\setlength{{\tabcolsep}}{{8pt}}\begin{{tabular}}{{{alignment}}}",
            r"\toprule",
            *lines,
            r"\bottomrule",
            r"\end{tabular}}",
            r"\par\medskip{\footnotesize\raggedright",
            *(escape_latex(note) + r"\par" for note in table.notes),
            "}",
            r"\end{table}",
            r"\docmtend",
            "",
        ]
    )
