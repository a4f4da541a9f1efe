"""The three steps, with a system that has no model behind it."""

import json
import tempfile
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from docmt.corpus.documents import Document
from docmt.corpus.jsonl import read_documents
from docmt.errors import DocmtError
from docmt.synthesis import translation
from docmt.synthesis.filtering import filter_pairs
from docmt.synthesis.held_out import NEIGHBOURS, HeldOutSentences
from docmt.synthesis.selection import LONGEST_DOCUMENT, select_documents
from docmt.synthesis.settings import Sampling
from tests.translation.stand_in import StandIn

TELLING = "Die Lampe steht schon lange im Keller."


def word(number):
    return "".join(chr(ord("a") + int(digit)) for digit in str(number))


def corpus(documents, length=2):
    return [[f"Satz {word(d)} {word(s)}." for s in range(length)] for d in range(documents)]


def english(sentence):
    return sentence.replace("Satz", "Line")


def synthesize(folder, documents, system=None, test=(), shards=1, backward=True, **sampling):
    """The finished documents, and the counts. `test` has held-out (English, German) pairs."""
    system, held_out = system or StandIn(english, "de", "en"), [Document("", [en], [[de]]) for en, de in test]
    monolingual, selected = [Document("", lines) for lines in documents], folder / "selected"
    german = HeldOutSentences(held_out, "target", "de")
    select_documents(lambda: monolingual, "de", Sampling(**sampling), german, shards, selected)
    outputs = [folder / f"translated{shard}" for shard in range(shards)]
    for shard, output in enumerate(outputs):
        translation.translate_shard(system, selected / f"{shard}.jsonl", folder / f"cache{shard}", output)
    filter_pairs(selected, outputs, backward, HeldOutSentences(held_out, "source", "en"), folder / "pairs")
    return list(read_documents(folder / "pairs/documents.jsonl")), json.loads(
        (folder / "pairs/counts.json").read_bytes()
    )


def german_side(documents):
    return [document.references[0] for document in documents]


def test_the_text_of_people_is_the_target_backward_and_the_source_forward(tmp_path):
    [backward], _ = synthesize(tmp_path, corpus(1))
    [forward], _ = synthesize(tmp_path, corpus(1), backward=False)
    assert backward.references == [forward.source] == [["Satz a a.", "Satz a b."]]
    assert forward.references == [backward.source] == [["Line a a.", "Line a b."]]


def test_shards_do_not_change_the_result(tmp_path):
    one, many = (synthesize(tmp_path / str(shards), corpus(9), shards=shards) for shards in (1, 12))
    assert one == many
    assert german_side(one[0]) == corpus(9)


def test_a_bad_pair_cuts_its_document_and_every_sentence_is_counted(tmp_path):
    [long] = corpus(1, 7)
    long[5] = "Satz 1995."
    mistakes = {long[2]: "", long[5]: "Line 42."}
    system = StandIn(lambda sentence: mistakes.get(sentence, english(sentence)), "de", "en")
    documents, counts = synthesize(tmp_path, [long, long, ["Allein."]], system)
    assert german_side(documents) == [long[:2], long[3:5], ["Allein."]]
    assert (counts["read"], counts["left_out"], counts["translated"], counts["kept"]) == (15, {"repeated": 7}, 8, 5)
    assert counts["dropped"] == {"empty": 1, "number": 1, "left_alone": 1}


@pytest.mark.parametrize(
    "copy", [TELLING, TELLING.upper(), "die lampe steht schon lange im keller .", f"Ja. {TELLING}"]
)
@pytest.mark.parametrize("split_sentences", [True, False])
def test_a_held_out_sentence_takes_its_neighbours_with_it(copy, split_sentences, tmp_path):
    [lines], system = corpus(1, 30), StandIn(english, "de", "en")
    test = [("Look. The lamp.", f"Schau mal. {TELLING}")]
    synthesize(tmp_path, [[copy, *lines]], system, test, split_sentences=split_sentences)
    assert system.sent == lines[NEIGHBOURS:]


def test_held_out_text_before_the_last_sentences_counts_too(tmp_path):
    windows = [[TELLING, "Sie ist kaputt.", "Schade drum."], ["Ja.", "Er ist neu.", "Wie gut."]]
    documents, counts = synthesize(tmp_path, windows, test=[("The lamp.", TELLING), ("Yes.", "Ja.")], last_sentences=2)
    assert german_side(documents) == [["Er ist neu.", "Wie gut."]]
    assert counts["left_out"] == {"held_out": 2}


@settings(max_examples=25, deadline=None)
@given(st.lists(st.lists(st.integers(0, 9), min_size=1, max_size=8), max_size=5))
def test_no_held_out_sentence_gets_in_and_no_context_is_false(numbers):
    originals = [[f"Satz {word(number)}." for number in document] for document in [*numbers, [8, 9]]]
    with tempfile.TemporaryDirectory() as folder:
        documents, counts = synthesize(Path(folder), originals, test=[("line b", "Eins."), ("Two.", "SATZ C!")])
    kept = [line for lines in german_side(documents) for line in lines]
    assert not {"Satz b.", "Satz c."} & set(kept)
    assert all(any(" ".join(lines) in " ".join(original) for original in originals) for lines in german_side(documents))
    assert counts["kept"] == len(kept)
    assert sum(map(len, originals)) == len(kept) + sum(counts["left_out"].values()) + sum(counts["dropped"].values())


def test_a_larger_sample_translates_only_what_is_new(tmp_path):
    system = StandIn(english, "de", "en")
    small, _ = synthesize(tmp_path, corpus(20), system, sentences=10)
    large, counts = synthesize(tmp_path, corpus(20)[::-1], system, sentences=16)
    assert (len(small), len(large), len(system.sent), counts["left_out"]) == (5, 8, 16, {"not_drawn": 24})
    system.fingerprint = "another"
    synthesize(tmp_path, corpus(20), system, sentences=10)
    assert len(system.sent) == 26


def test_a_killed_job_goes_on_where_it_stopped(tmp_path, monkeypatch):
    def failing(sentence):
        if sentence == "Satz f a.":
            raise KeyboardInterrupt
        return english(sentence)

    monkeypatch.setattr(translation, "BATCH_SENTENCES", 4)
    with pytest.raises(KeyboardInterrupt):
        synthesize(tmp_path, corpus(8), StandIn(failing, "de", "en"))
    assert not (tmp_path / "translated0").exists()
    with (tmp_path / "cache0").open("ab") as cache:
        cache.write(b'["half a li')
    system = StandIn(english, "de", "en")
    assert synthesize(tmp_path, corpus(8), system) == synthesize(tmp_path / "whole", corpus(8))
    assert system.sent == [line for lines in corpus(8)[4:] for line in lines]


def test_paragraphs_are_split_and_long_documents_cut(tmp_path):
    [lines] = corpus(1, LONGEST_DOCUMENT + 2)
    lines = [line.replace(".", "!") for line in lines]
    documents, _ = synthesize(tmp_path, [[" ".join(lines)]])
    assert german_side(documents) == [lines[:-2], lines[-2:]]


def test_it_is_an_error_if_nothing_is_left(tmp_path):
    with pytest.raises(DocmtError, match="Nothing is left to translate"):
        synthesize(tmp_path, [[TELLING, "Ja."]], test=[("The lamp.", TELLING)])
    with pytest.raises(DocmtError, match=r"Every translation was dropped \(2 empty\)"):
        synthesize(tmp_path, corpus(1), StandIn(lambda _: "", "de", "en"))
