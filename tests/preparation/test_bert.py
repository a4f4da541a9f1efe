import json
import os
import shutil
import socket
from types import SimpleNamespace

import huggingface_hub
import pytest
import torch
import transformers
from safetensors.torch import load_file

from docmt.cli.main import main
from docmt.corpus.documents import Document
from docmt.corpus.jsonl import write_documents
from docmt.corpus.store import TokenStore
from docmt.text.moses_bpe import load_text_model

PIECES = [
    "[PAD]",
    "[UNK]",
    "[CLS]",
    "[SEP]",
    "[MASK]",
    "[",
    "]",
    ".",
    "the",
    "house",
    "##s",
    "sep",
    "mask",
    "馆",
]


def docmt(*arguments):
    return main(list(map(str, arguments)))


@pytest.fixture(scope="module")
def checkpoint(tmp_path_factory):
    """As old checkpoints are: vocab.txt only, and pickled weights."""
    folder = tmp_path_factory.mktemp("checkpoint")
    sizes = {"hidden_size": 8, "num_hidden_layers": 1, "num_attention_heads": 2, "intermediate_size": 8}
    config = transformers.BertConfig(vocab_size=len(PIECES), **sizes)
    config.save_pretrained(folder)
    torch.manual_seed(1)
    torch.save(transformers.BertForPreTraining(config).state_dict(), folder / "pytorch_model.bin")
    (folder / "vocab.txt").write_text("\n".join(PIECES) + "\n", encoding="utf-8")
    return folder


@pytest.fixture(scope="module")
def fetched(checkpoint, tmp_path_factory):
    folder = tmp_path_factory.mktemp("fetched")
    assert docmt("fetch-bert", checkpoint, "--output", folder / "bert") == 0
    assert docmt("prepare", "wordpieces", folder / "bert", "--language=zh", "--output", folder / "text") == 0
    return folder


def test_the_copy_has_the_weights(checkpoint, fetched):
    original = torch.load(checkpoint / "pytorch_model.bin", weights_only=True)
    copy = load_file(fetched / "bert" / "model.safetensors")
    for name in ("bert.encoder.layer.0.output.dense.weight", "cls.predictions.transform.dense.weight"):
        assert torch.equal(copy[name], original[name])


def test_word_pieces_are_berts_but_never_special(checkpoint, fetched):
    model, text = load_text_model(fetched / "text"), "The houses ж."
    peer = transformers.BertTokenizer.from_pretrained(checkpoint)
    assert model.encode(text) == peer.encode(text, add_special_tokens=False)
    assert (len(model), model.cls_id, model.sep_id, model.mask_id) == (len(PIECES), 2, 3, 4)
    assert model.pieces(model.encode("[SEP][MASK] 館")) == ["[", "sep", "]", "[", "mask", "]", "馆"]
    assert model.encode_many(["[SEP]", ""]) == [model.encode("[SEP]"), []]


def test_the_store_keeps_the_sentences_that_cleaning_kept(fetched, tmp_path):
    documents = [
        Document("a", ["the house", "houses"], [["lang " * 300, "Häuser"]]),
        Document("b", ["the"], [["\x01"]]),
        Document("c", ["house ."], [["Haus."]]),
    ]
    corpus, raw, words, ids = (tmp_path / name for name in ("corpus.jsonl", "raw", "words", "ids"))
    write_documents(corpus, documents)
    settings = {"source": "zh", "target": "de", "corpora": {"a": {"source": str(corpus), "tokenized": True}}}
    assert docmt("prepare", "shard", json.dumps(settings), "--output", raw) == 0
    assert docmt("prepare", "tokenize", raw, "--output", words) == 0
    assert docmt("prepare", "encode", words, "--raw", raw, "--text-model", fetched / "text", "--output", ids) == 0
    store = TokenStore.open(ids)
    assert [store.sentence(index).tolist() for index in range(len(store))] == [[9, 10], [9, 7]]
    assert store.document_offsets.tolist() == [0, 1, 2]


class MakesFolder:
    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return os.mkdir, (self.path,)


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda folder: (folder / "config.json").write_text('{"model_type": "gpt2"}'), "not a BERT"),
        (lambda folder: (folder / "config.json").unlink(), "config.json"),
        (lambda folder: (folder / "vocab.txt").unlink(), "word pieces"),
        (lambda folder: torch.save({"other": torch.ones(1)}, folder / "pytorch_model.bin"), "not a BERT"),
        (lambda folder: torch.save(MakesFolder(str(folder / "ran")), folder / "pytorch_model.bin"), "pickle"),
    ],
)
def test_unusable_checkpoints_are_refused(checkpoint, tmp_path, capsys, damage, message):
    folder = shutil.copytree(checkpoint, tmp_path / "damaged")
    damage(folder)
    assert docmt("fetch-bert", folder, "--output", tmp_path / "bert") == 1
    assert message in capsys.readouterr().err
    assert not (tmp_path / "bert").exists() and not (folder / "ran").exists()


def test_without_a_network(tmp_path, capsys, monkeypatch):
    monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_OFFLINE", True)
    assert docmt("fetch-bert", "nobody/no-bert", "--output", tmp_path / "bert") == 1
    assert "Without a network" in capsys.readouterr().err


def test_a_cased_vocabulary_is_not_lower_cased(checkpoint, tmp_path):
    folder = shutil.copytree(checkpoint, tmp_path / "cased")
    (folder / "vocab.txt").write_text("\n".join(PIECES).replace("house", "Haus"), encoding="utf-8")
    assert docmt("fetch-bert", folder, "--output", tmp_path / "bert") == 0
    assert docmt("prepare", "wordpieces", tmp_path / "bert", "--language=de", "--output", tmp_path / "text") == 0
    text = load_text_model(tmp_path / "text")
    assert text.pieces(text.encode("the Haus")) == ["the", "Haus"]


def test_pickled_weights_are_read_without_asking_the_hub_to_convert_them(checkpoint, tmp_path, monkeypatch):
    files = [SimpleNamespace(rfilename=path.name) for path in checkpoint.iterdir()]
    monkeypatch.setattr(
        huggingface_hub, "model_info", lambda name, revision: SimpleNamespace(siblings=files, card_data=None)
    )
    monkeypatch.setattr(huggingface_hub, "hf_hub_download", lambda name, file, revision: checkpoint / file)
    connections = []
    monkeypatch.setattr(socket.socket, "connect", lambda _, address: connections.append(address))
    assert docmt("fetch-bert", "nobody/pickled", "--output", tmp_path / "bert") == 0
    assert connections == []
