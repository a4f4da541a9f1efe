import json
import random

import numpy as np
import pytest

from docmt.cli.main import main
from docmt.corpus.documents import Document
from docmt.corpus.jsonl import read_documents, write_documents
from docmt.corpus.store import TokenStore
from docmt.preparation import shards
from docmt.text.moses_bpe import load_text_model

WORDS = ["The", "the", "US", "us", "house", "houses,", "Haus", "schön.", "it's", "a@@", "garden?"]


def prepare(*arguments):
    assert main(["prepare", *map(str, arguments)]) == 0


def random_documents(count):
    draw = random.Random(1)

    def side(length):
        return [" ".join(draw.choices(WORDS, k=draw.randint(3, 8))) for _ in range(length)]

    lengths = [draw.choice([1, 2, 5, 35]) for _ in range(count)]
    return [Document(str(index), side(length), [side(length)]) for index, length in enumerate(lengths)]


def selection(folder, documents, tokenized=False, **more):
    write_documents(folder / "my corpus.jsonl", documents)
    corpus = {"source": str(folder / "my corpus.jsonl"), "tokenized": tokenized}
    return json.dumps({"source": "en", "target": "de", "corpora": {"mine": corpus}, **more})


def tokenize(folder, selected, count=1):
    prepare("shard", selected, "--shards", count, "--output", folder / "raw")
    words = [folder / "words" / str(shard) for shard in range(count)]
    for shard, output in enumerate(words):
        prepare("tokenize", folder / "raw", "--shard", shard, "--output", output)
    return words


def encode(folder, words, side):
    text, ids = folder / f"{side}-text", folder / f"{side}-ids"
    prepare("learn", *words, "--side", side, "--merges", 15, "--output", text)
    prepare("encode", *words, "--side", side, "--text-model", text, "--output", ids)
    return load_text_model(text), TokenStore.open(ids)


def assert_stores(store, model, documents, tokenized=False):
    expected = TokenStore.of([[model.encode(raw, tokenized) for raw in document] for document in documents])
    for name in ("tokens", "sentence_offsets", "document_offsets"):
        np.testing.assert_array_equal(getattr(store, name), getattr(expected, name))


@pytest.mark.parametrize("tokenized", [False, True])
def test_any_number_of_shards_gives_the_plain_encoding(tmp_path, monkeypatch, tokenized):
    monkeypatch.setattr(shards, "BLOCK_SENTENCES", 40)
    documents = random_documents(20)
    selected, digests = selection(tmp_path, documents, tokenized), set()
    for count in (1, 3, 12):  # some of the 12 are empty
        folder = tmp_path / str(count)
        words = tokenize(folder, selected, count)
        source_model, source = encode(folder, words, "source")
        target_model, target = encode(folder, words[::-1], "target")
        digests.add((source_model.digest, source.digest, target_model.digest, target.digest))
    assert len(digests) == 1
    assert_stores(source, source_model, [document.source for document in documents], tokenized)
    assert_stores(target, target_model, [document.references[0] for document in documents], tokenized)


def test_cleaning_drops_pairs_but_no_dev_line(tmp_path):
    documents = [
        Document("a", ["One two.", "\x01", "Three."], [["Eins zwei.", "Leer", "Drei."]]),
        Document("b", ["long " * 201, "x" * 2001, "Short"], [["lang " * 201, "x", "kurz " * 10]]),
        Document("c", ["Four."], [["Vier."]]),
    ]
    words = tokenize(tmp_path, selection(tmp_path, documents))
    (source_model, source), (target_model, target) = (encode(tmp_path, words, side) for side in ("source", "target"))
    assert_stores(source, source_model, [["One two.", "Three."], ["Four."]])
    assert_stores(target, target_model, [["Eins zwei.", "Drei."], ["Vier."]])

    dev = tmp_path / "dev.jsonl"
    prepare("documents", selection(tmp_path, documents), "--output", dev)
    prepare("encode-documents", dev, "--text-model", tmp_path / "source-text", "--output", tmp_path / "dev")
    assert_stores(TokenStore.open(tmp_path / "dev"), source_model, [document.source for document in documents])

    mono = tokenize(tmp_path / "mono", selection(tmp_path, [Document("m", ["FOUR .", "Five."])], target=None))
    output = tmp_path / "statistics.json"
    prepare("statistics", *words, "--pretraining", *mono, "--splits", f"dev={dev}", "--output", output)
    record = json.loads(output.read_text())
    assert record["dropped"] == {"empty": 1, "overlong": 2, "length_ratio": 1}
    assert record["splits"]["train"] == {"documents": 2, "sentences": 3, "source_words": 7, "target_words": 7}
    assert record["splits"]["mono"]["sentences"] == 2
    assert record["overlap"] == {"dev": {"sentences": 7, "in_train": 3, "in_monolingual": 1}}


def test_held_out_documents_leave_the_training_data(tmp_path):
    documents, parts = random_documents(40), {}
    for part in ("rest", "dev", "test"):
        output = tmp_path / f"{part}.jsonl"
        prepare(
            "documents",
            selection(tmp_path, documents, held_out=["dev", "test"], part=part),
            "--output",
            output,
        )
        parts[part] = list(read_documents(output))
    assert all(parts.values())
    assert sorted((item for part in parts.values() for item in part), key=lambda item: int(item.id)) == documents
    words = tokenize(tmp_path, selection(tmp_path, documents, held_out=["dev", "test"]))
    model, store = encode(tmp_path, words, "source")
    assert_stores(store, model, [document.source for document in parts["rest"]])


def test_errors_name_their_cause(tmp_path, capsys):
    def error(*arguments):
        assert main(["prepare", *map(str, arguments), "--output", str(tmp_path / "output")]) == 1
        assert not (tmp_path / "output").exists()
        return capsys.readouterr().err

    assert "corpora.mine" in error("shard", selection(tmp_path, [Document("a", ["No target."])]))
    words = tokenize(tmp_path, selection(tmp_path, [Document("a", ["long " * 300], [["lang"]])]), 2)
    assert "1 overlong" in error("learn", *words, "--merges", 5)
    assert "each of the corpus's 2 shards" in error("learn", words[0], "--merges", 5)
