from collections import Counter
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

DOCS = Path(__file__).resolve().parents[2] / "docs"


def structure(text):
    """The blocks, the code and the targets, by a parser that docmt has not set up."""
    tokens = MarkdownIt().enable(["table", "strikethrough"]).parse(text)
    inline = [child for token in tokens for child in token.children or []]
    return (
        [(token.type, token.tag, token.info, token.type != "inline" and token.content) for token in tokens],
        Counter(child.content for child in inline if child.type == "code_inline"),
        {child.attrs.get("href") or child.attrs.get("src") for child in inline} - {None},
    )


def test_only_the_prose_changes(translate):
    content = (
        "---\ntitle: Keep me\n---\n\n# {} {{#top}}\n\n{}\n===\n\n> [!NOTE]\n> {}\n> {}\n\n"
        "1. [x] {}  \n   {}[^n]\n\n| {} | n |\n|:--|--:|\n|  {} `a\\|b` | 3 |\n\n"
        "```py\nx = 1  \n```\n\n    indented e\u0301\n\n<pre>\nraw\n</pre>\n\n$$\na b\n$$\n\n"
        "::: tip\n{}\n:::\n\n[^n]: {}\n\n[ref]: /to 'Title'\n"
    ).format
    prose = ["Top", "Under", "One two", "three four.", "Done", "Next", "Name", "Use", "Hint", "Note"]
    expected = content(*map(str.upper, prose)).replace("| n |", "| N |")
    assert translate(content(*prose), "markdown", str.upper) == expected


def test_styles_follow_their_words(translate):
    table = {
        "See the manual before we delete old files with X1.": "Ehe wir mit X1 alte Dateien löschen, lies das Handbuch.",
        "manual": "Handbuch",
        "delete": "Lösche",
        "old files": "Alte Dateien.",
    }
    content = 'See the [manual](/m "M") before we **delete** <u>old files</u> with [`rm`](/rm). 🙂\n'
    expected = 'Ehe wir mit [`rm`](/rm) <u>alte Dateien</u> **löschen**, lies das [Handbuch](/m "M"). 🙂\n'
    assert translate(content, "markdown", table) == expected


@pytest.mark.parametrize(
    ("output", "expected"),
    [
        ("X2 vor X1.", "`b` vor `a`."),
        ("x 1 vor x2.", "`a` vor `b`."),
        ("X1 und X1 vor X2.", "`a` und vor `b`."),
        ("Stelle vor.", "Stelle `a` vor `b`."),
        ("", "Put `a` before `b`."),
        ("# X1 *und* <b> [X2](c)", "\\# `a` \\*und\\* \\<b> \\[`b`\\](c)"),
        ("1. X1\n\n- X2", "1\\. `a` - `b`"),
    ],
)
def test_whatever_becomes_of_the_placeholders(translate, output, expected):
    assert translate("Put `a` before `b`.", "markdown", {"Put X1 before X2.": output}) == expected


@pytest.mark.parametrize(
    ("content", "table", "expected"),
    [
        ("The X1 runs `a`.", {"The X1 runs Q1.": "Q1 läuft auf X1."}, "`a` läuft auf X1."),
        ("See [it].\n\n[it]: /x", {"See it.": "Sieh es.", "it": "es"}, "Sieh [es][it].\n\n[it]: /x"),
        ("[Up](/u) [down](/d)", lambda text: "ab" if text == "down" else "Auf", "[Auf](/u) [down](/d)"),
        ("See https://a.org/b_c.", {"See X1.": "Die X1-Seite."}, "Die https://a.org/b_c -Seite."),
        ("Set {{ a }} in my_file.", {"Set X1 in X2.": "X2: X1"}, "my_file: {{ a }}"),
        ("It is _red_.", {"It is red.": "それは赤です。", "red": "赤"}, "それは<em>赤</em>です。"),
        ("It is\nred.", {"It is red.": "それは赤です。"}, "それは赤です。"),
        ("Pay $5 or `a$b`.", {"Pay $5 or X1.": "X1 oder 5."}, "`a$b` oder 5."),
        ("A | b\n---", {"A | b": "Ab |"}, "Ab &#124;\n---"),
        ("See [my_file.h docs](/d).", {"See X1 docs.": "Sieh X1 Doku.", "docs": "Doku"}, "Sieh [my_file.h Doku](/d)."),
        ("Not $$, but `$$`.", {"Not $$, but X1.": "Nur X1."}, "Nur `$$`."),
        ("So $a_1$ is $`b`$.", {"So X1 is X2.": "X2 ist X1."}, "$`b`$ ist $a_1$."),
        ("Run `a\n--b` now", {"Run X1 now": "Nun X1"}, "Nun `a --b`"),
    ],
)
def test_inline_markup(translate, content, table, expected):
    assert translate(content, "markdown", table) == expected


@pytest.mark.parametrize("name", ["translating.md", "documents.md"])
def test_our_own_pages(translate, name):
    content = (DOCS / name).read_text()
    assert translate(content, "markdown", str) == content
    backwards = translate(content, "markdown", lambda sentence: " ".join(reversed(sentence.split())))
    assert backwards != content and structure(backwards) == structure(content)


INLINE = ["word", "Two words.", "`a*b`", "*so*", "**very _much_ so**", "[a link](/a)", "[`c`](/c)", "[ref]", "![i](/i)"]
INLINE += [
    "<https://x.org>",
    "<b>bold</b>",
    "~~not~~",
    "\\*",
    "&amp;",
    "🙂",
    "雨。",
    "[*in `d`* it](/d)",
    "*End. Start*",
]
LINES = st.lists(st.sampled_from(INLINE), min_size=1, max_size=5).map(" ".join)
SHAPES = [
    "{} {}",
    "{}\n{}",
    "# {} {}",
    "{} {}\n---",
    "> - {}\n>   {}",
    "1. {}\n2. {}",
    "| {} |\n|-|\n| {} |",
    "{}\\\n{}",
]
BLOCKS = st.builds(str.format, st.sampled_from(SHAPES), LINES, LINES)
NOISE = [*"   *_`[]()<>#|\\!-+=~&$:\n", "X1", "x 2", "X3", "1.", "Wort", "<i>", "```", "---", "[a](b)", "&lt;", "赤"]
OUTPUTS = st.lists(st.sampled_from(NOISE) | st.text(max_size=2), max_size=10).map("".join)


@settings(max_examples=100)
@given(st.lists(BLOCKS, min_size=1, max_size=2), st.sampled_from(["de", "ja"]), st.data())
def test_any_translation_keeps_the_blocks_the_code_and_the_targets(translate, blocks, language, data):
    content = "\n\n".join([*blocks, "[ref]: /ref\n"])
    assert translate(content, "markdown", str) == content
    assert structure(translate(content, "markdown", lambda _: data.draw(OUTPUTS), target=language)) == structure(
        content
    )
