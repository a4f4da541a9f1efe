"""In every format, each sentence reaches the system exactly once, and each protected span comes back."""

import html
import json
import re
import textwrap
from collections import Counter
from typing import get_args

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from docmt.translation.formats import FileFormat
from docmt.translation.markup import placing
from tests.translation.samples import catalogue, word_file, word_paragraph, xliff
from tests.translation.stand_in import StandIn

CODES = [
    "https://ex.org/en/a?b=1",
    "ann@ex.org",
    "/etc/hosts",
    "{name}",
    "${home}",
    "{{ a.b }}",
    "%d",
    "%1$s",
    "my_file",
    "Łódź",
]
WORDS = st.lists(st.sampled_from(["lamp", "river", "turns", "slowly", "and,", *CODES]), min_size=1, max_size=7)
SENTENCES = st.builds(lambda words, stop: f"The {' '.join(words)} ends{stop}", WORDS, st.sampled_from(".!?"))
PARAGRAPHS = st.lists(st.lists(SENTENCES, min_size=1, max_size=3).map(" ".join), min_size=1, max_size=3)


def wrap(paragraph):
    """To 48 columns, and never inside a code."""
    lines = textwrap.wrap(re.sub(r"(?<=\{\{) | (?=\}\})", "\0", paragraph), 48, break_long_words=False)
    return [line.replace("\0", " ") for line in lines]


def cues(paragraphs, point):
    lines = [line for paragraph in paragraphs for line in wrap(paragraph)]
    texts = ["\n".join(lines[index : index + 2]) for index in range(0, len(lines), 2)]
    return "".join(
        f"{n + 1}\n00:00:{n:02}{point}000 --> 00:00:{n + 1:02}{point}000\n{text}\n\n" for n, text in enumerate(texts)
    )


FILES = {
    "text": "\n".join,
    "lines": "\n\n".join,
    "wrapped": lambda paragraphs: "\n\n".join("\n".join(wrap(paragraph)) for paragraph in paragraphs),
    "jsonl": lambda paragraphs: json.dumps({"source": paragraphs}),
    "markdown": lambda paragraphs: "\n\n".join("- " + "\n  ".join(wrap(paragraph)) for paragraph in paragraphs),
    "mdx": lambda paragraphs: "".join(f"<Tab>\n    {paragraph}\n</Tab>\n" for paragraph in paragraphs),
    "html": lambda paragraphs: "".join("<p>" + "\n  ".join(wrap(paragraph)) + "</p>" for paragraph in paragraphs),
    "docx": lambda paragraphs: word_file("".join(word_paragraph(text[:9], text[9:]) for text in paragraphs)),
    "po": lambda paragraphs: catalogue(*(f'msgid "{paragraph}"\nmsgstr ""' for paragraph in paragraphs)),
    "xliff": lambda paragraphs: xliff(*(f"<source>{paragraph}</source>" for paragraph in paragraphs)),
    "srt": lambda paragraphs: cues(paragraphs, ","),
    "vtt": lambda paragraphs: "WEBVTT\n\n" + cues(paragraphs, "."),
}
# The translation, in the files that also keep their source
TRANSLATIONS = {
    "jsonl": lambda text: json.loads(text)["translation"],
    "po": lambda text: re.findall(r'(?m)^msgstr "(.*)"', text),
    "xliff": lambda text: map(html.unescape, re.findall(r"<target .*?>(.*?)</target>", text)),
}
SYSTEMS = {
    "reorders": lambda sentence: " ".join(reversed(sentence.upper().split())),
    "drops placeholders": lambda sentence: re.sub(r"X\d+", "it", sentence).upper(),
    "repeats": lambda sentence: f"{sentence} {sentence}".upper(),
    "says nothing": lambda sentence: "",
}


@pytest.mark.parametrize("kind", get_args(FileFormat))
@settings(max_examples=30)
@given(PARAGRAPHS, st.sampled_from(sorted(SYSTEMS)))
def test_each_sentence_is_sent_once_and_each_code_comes_back(run, kind, paragraphs, behaviour):
    system, source = StandIn(SYSTEMS[behaviour], lacked="Łź"), " ".join(paragraphs)
    output = run(FILES[kind](paragraphs), system, kind).text
    output = " ".join(TRANSLATIONS[kind](output)) if kind in TRANSLATIONS else output
    codes = re.compile("|".join(map(re.escape, CODES)))
    expected = re.findall(r"The .*? ends[.!?]", codes.sub("X", source))
    assert [re.sub(r"X\d+", "X", sentence) for sentence in system.sent] == expected
    assert Counter(codes.findall(output)) == Counter(codes.findall(source))


@pytest.mark.parametrize("kind", ["markdown", "mdx", "html", "vtt"])
@settings(max_examples=10)
@given(PARAGRAPHS)
def test_a_system_that_copies_gives_the_same_file(run, kind, paragraphs):
    assert run(FILES[kind](paragraphs), StandIn(), kind).text == FILES[kind](paragraphs)


def test_work_grows_in_step_with_the_links_of_one_sentence(run, monkeypatch):
    compared, grams = [], placing._grams
    monkeypatch.setattr(placing, "_grams", lambda text: compared.append(text) or grams(text))
    counts = []
    for links in (100, 400):
        output = run(" ".join(f"[page](/{n})," for n in range(links)), StandIn(str.upper), "markdown").text
        assert output == " ".join(f"[PAGE](/{n})," for n in range(links))
        counts.append(len(compared) - sum(counts))
    assert counts[1] <= 4.2 * counts[0]
