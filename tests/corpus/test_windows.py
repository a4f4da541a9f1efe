"""Short documents that lead up to one sentence, in the two layouts that ctxpro's data comes in."""

import pytest

from docmt.corpus.reader import read_corpus
from docmt.corpus.spec import CorpusSpec
from docmt.errors import DocmtError

FILES = {"text.en": "C\nE\n", "context.en": "A\nB\n\nD\n", "text.de": "c\ne\n", "context.de": "a\nb\n\nd\n"}
SETTINGS = {"context": "context.en", "target": "text.de", "target_context": "context.de"}


@pytest.fixture
def windows(read, tmp_path):
    def windows(changes=(), saved=str, **settings):
        for name, text in (FILES | dict(changes)).items():
            (tmp_path / name).write_bytes(saved(text).encode())
        return [sides for _, *sides in read("text.en", **SETTINGS | settings)]

    return windows


@pytest.mark.parametrize("saved", [str, str.rstrip, lambda text: "\ufeff" + text.replace("\n", " \r\n") + "\r\n" * 3])
def test_each_sentence_follows_its_context(windows, saved):
    assert windows(saved=saved) == [[["A", "B", "C"], ["a", "b", "c"]], [["D", "E"], ["d", "e"]]]


def test_windows_can_be_monolingual_or_taken_apart(windows):
    assert windows(target=None, target_context=None) == [[["A", "B", "C"]], [["D", "E"]]]
    assert windows(format="sentences") == [[[letter.upper()], [letter]] for letter in "abcde"]


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"context.de": "a\nb\nd\n"}, "context.de has 3 lines, but needs the same number for each of the 2 sentences"),
        ({"text.en": "C\n\nE\n"}, "text.en, line 2: blank"),
        ({"text.de": "c\n", "context.de": "a\nb\n"}, "text.en, line 2: .*text.de lacks"),
        ({"context.de": "b\nd\n"}, "text.de, line 2: the document ends after 2"),
    ],
)
def test_files_that_do_not_line_up_are_refused(windows, changes, message):
    with pytest.raises(DocmtError, match=message):
        windows(changes)


def test_a_target_needs_its_context_too(windows):
    with pytest.raises(ValueError, match="target_context"):
        windows(target_context=None)


def test_eos_separates_sentences_unless_it_only_ends_lines(read):
    assert [one[1] for one in read("a", "One.<eos> Two.\nThree. <eos> Four.<eos>\n")] == [
        ["One.", "Two."],
        ["Three.", "Four."],
    ]
    assert [one[1] for one in read("b", "One. <eos>\nTwo. <eos>\n")] == [["One. <eos>", "Two. <eos>"]]


def test_the_published_windows(shared, tmp_path):
    def count(**settings):
        documents = list(read_corpus(CorpusSpec(**settings), shared / "formats", tmp_path))
        assert not any("<eos>" in line or not line for document in documents for line in document.source)
        return len(documents), sum(len(document.source) for document in documents)

    ted = {key: f"ctxpro-ted-windows/ctxpro.{name}" for key, name in ({"source": "text.en"} | SETTINGS).items()}
    assert count(**ted) == (8347, 4 * 8347 - 258)
    assert count(source="ctxpro-german-windows/*")[0] == 17727
    assert count(source="ctxpro-english-windows/*")[0] == 12654
