"""Writes a table as LaTeX that needs no package but booktabs, and no font beyond the standard ones."""

import re
import unicodedata

from docmt.reporting.tables.table import Table, TableCell, one_line

# Only a document class defines \section, which tells a bare run from an \input.
OPENING = r"""% Compile this file alone, or \input it.
% It needs booktabs. With graphicx, a wide table shrinks to fit.
\ifdefined\section\def\docmtend{}\else
  \documentclass{article}\usepackage{booktabs,graphicx}\usepackage[margin=2cm]{geometry}
  \begin{document}\def\docmtend{\end{document}}
\fi
\begin{table}[htbp]
\centering
\providecommand{\resizebox}[3]{#3}
% If your paper has fonts for other scripts, such as Chinese, define \docmtchar to print #1.
\providecommand{\docmtchar}[2]{{[}U+#2{]}}
\DeclareFontFamily{U}{wncy}{}\DeclareFontShape{U}{wncy}{m}{n}{<->wncyr10}{}
\DeclareRobustCommand{\docmtcyr}[1]{{\usefont{U}{wncy}{m}{n}\char#1\kern0pt}}"""


def _commands(characters: str, names: str, form: str) -> dict[str, str]:
    return {character: form % name for character, name in zip(characters, names.split(), strict=True)}


SYMBOLS = {
    **{symbol: "\\" + symbol for symbol in "&%$#_{}"},
    **{symbol: "{" + symbol + "}" for symbol in "[]*`"},  # or they are read as arguments and ligatures
    "|": r"\textbar\allowbreak{}",
    '"': r'\texttt{"}',
    "\u00a0": "~",
    **_commands("\\~^<>–—", "backslash asciitilde asciicircum less greater endash emdash", r"\text%s{}"),
    **_commands("‘’“”¡¿", "quoteleft quoteright quotedblleft quotedblright exclamdown questiondown", r"\text%s{}"),
    **_commands("…°€£§©·", "ellipsis degree euro sterling section copyright periodcentered", r"\text%s{}"),
    **_commands("ßłŁøØæÆœŒı", "ss l L o O ae AE oe OE i", r"\%s{}"),
    **_commands(
        "đĐðÐþÞŋŊ«»„",
        "dj DJ dh DH th TH ng NG guillemotleft guillemotright quotedblbase",
        r"{\fontencoding{T1}\selectfont\%s}",
    ),
    **_commands("±×†‡↓↑→←≤≥≈≠", "pm times dagger ddagger downarrow uparrow to gets le ge approx ne", r"$\%s$"),
    **_commands("αβγδεζηθικλμ", "alpha beta gamma delta varepsilon zeta eta theta iota kappa lambda mu", r"$\%s$"),
    **_commands("νξπρσςτυφχψωµ", "nu xi pi rho sigma varsigma tau upsilon varphi chi psi omega mu", r"$\%s$"),
    **_commands("ΓΔ∆ΘΛΞΠΣΥΦΨΩ", "Gamma Delta Delta Theta Lambda Xi Pi Sigma Upsilon Phi Psi Omega", r"$\%s$"),
    **_commands("ΑΒΕΖΗΙΚΜΝΟΡΤΧο", "A B E Z H I K M N O P T X o", "%s"),  # Greek letters that look Latin
    "−": "$-$",
}
# Cyrillic is set in the AMS's font, which needs nothing in the preamble. Letters by the slot of the first:
_CYRILLIC = {0: "ЊЉЏЭІЄЂЋњљџэієђћЮЖЙЁѴѲЅЯюжйёѵѳѕя", 65: "АБЦДЕФГХИЈКЛМНОПЧРСТУВЩШЫЗ", 94: "ЬЪ", 126: "ьъ"}
_CYRILLIC[97] = _CYRILLIC[65].lower()
SYMBOLS |= {c: rf"\docmtcyr{{{slot}}}" for first, run in _CYRILLIC.items() for slot, c in enumerate(run, first)}
SYMBOLS |= {"ї": r"\"{\i}", "Ї": r"\"{I}"}
ACCENTS = dict(
    zip(
        "\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0323\u0326\u0327\u0331",
        "`'^~=u.\"rHvdccb",
        strict=True,
    )
)
OGONEK = "\u0328"
MARKS = {"*": "*", "†": r"\dagger", "‡": r"\ddagger", "↓": r"\downarrow", "?": "?"}


def _character(character: str) -> str:
    if character in SYMBOLS or character.isascii():
        return SYMBOLS.get(character, character)
    letter, *accents = list(unicodedata.normalize("NFD", character))
    if letter.isascii() and accents == [OGONEK]:
        return rf"{{\fontencoding{{T1}}\selectfont\k{{{letter}}}}}"
    if letter.isascii() and letter.isalpha() and len(accents) == 1 and accents[0] in ACCENTS:
        return rf"\{ACCENTS[accents[0]]}{{{letter}}}"
    if letter in SYMBOLS and letter.isalpha() and len(accents) == 1 and accents[0] in ACCENTS:
        # TeX cannot put an accent on a letter of another font, so the two are overprinted.
        return rf"\protect\makebox[0pt][l]{{\{ACCENTS[accents[0]]}{{}}}}{SYMBOLS[letter]}"
    return (
        rf"\docmtchar{{{character}}}{{{ord(character):04X}}}"  # pdfLaTeX stops at a character that it has no font for
    )


def escape_latex(text: str) -> str:
    return re.sub(r"([-'])(?=\1)", r"\1{}", "".join(map(_character, unicodedata.normalize("NFC", one_line(text)))))


def _cell(cell: TableCell) -> str:
    text = re.sub(r"^-(?=[\d.,]+$)", "$-$", escape_latex(cell.text))
    text = rf"\textbf{{{text}}}" if cell.best else rf"\textit{{{text}}}" if cell.published else text
    if cell.deviation:
        text += rf"{{\scriptsize\,$\pm$\,{escape_latex(cell.deviation)}}}"
    if cell.mark:
        text += rf"\rlap{{$^{{{''.join(MARKS[sign] for sign in cell.mark)}}}$}}"
    return text + (rf"\quad{{\scriptsize ({escape_latex(cell.remark)})}}" if cell.remark else "")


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
        lines += [line(list(map(_cell, row))) for row in block]
    alignment = "l" * table.label_columns + "r" * (len(table.columns) - table.label_columns)
    return "\n".join(
        [
            OPENING,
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
