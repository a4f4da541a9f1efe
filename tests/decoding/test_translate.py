import json
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import torch

import docmt
from docmt.cli.main import main
from docmt.corpus.store import TokenStore
from docmt.decoding import streaming
from docmt.decoding.beam import best_continuations
from docmt.decoding.documents import search_units, translate_ids, windows
from docmt.decoding.scoring import score_documents
from docmt.decoding.settings import Search
from docmt.decoding.streaming import LineStream
from docmt.errors import DocmtError
from docmt.models.folder import TrainedModel
from tests.tiny_models import build, documents
from tests.tiny_task import learning_run, train_toy


@pytest.fixture(scope="module")
def model(toy_task, tmp_path_factory):
    """A model that reads earlier sources and translations, moved away from where it was trained."""
    run = learning_run("han", max_sentences=3)
    trained = train_toy(run, toy_task, tmp_path_factory.mktemp("trained") / "model")
    return shutil.move(trained, tmp_path_factory.mktemp("else where"))


@pytest.fixture
def translate(model, tmp_path, capsys):
    def run(text, *flags):
        (tmp_path / "in.txt").write_bytes(text.encode() if isinstance(text, str) else text)
        assert main(["translate", model, str(tmp_path / "in.txt"), "--beam=2", *flags]) == 0
        return capsys.readouterr().out

    return run


def test_one_line_out_for_each_line_in(translate):
    expected = "\nnimm rot\nhalte rot\n\n\nnimm blau\nhalte blau\n"
    assert translate("\ntake red\nkeep it\n\n \ntake blue\nkeep it") == expected
    assert translate("\r\ntake red \r\nkeep it\r\n\r\n\r\ntake blue\r\nkeep it\r\n".encode("utf-16")) == expected
    assert translate("") == ""


@pytest.mark.parametrize(
    "line",
    [
        "🙂 日本語 العربية",
        "take@@ red @@",
        "<s> [MASK1] </s>",
        "\u200b",
        "\x01\x07",
        pytest.param("take red " * 2500, id="5000 words"),
    ],
)
def test_any_line_gets_its_own_output_line(translate, line):
    lines = translate(f"take red\n\n{line}\n\ntake blue\n").split("\n")
    assert (len(lines), lines[0], lines[4]) == (6, "nimm rot", "nimm blau")


def test_a_document_of_1000_sentences(translate):
    piece = "take red\nkeep it\nkeep it\n"
    assert translate(piece * 333 + "take blue\n") == translate(piece) * 333 + "nimm blau\n"


def test_overlap_gives_context_to_the_sentence_after_a_cut(translate):
    def after_the_cut(*flags):
        texts = [f"take {colour}\n" * 3 + "keep it\n" for colour in ("red", "blue")]
        return [translate(text, *flags).splitlines()[3] for text in texts]

    assert len(set(after_the_cut())) == 1
    assert after_the_cut("--overlap=1") == ["halte rot", "halte blau"]
    assert list(windows(0, 7, 3, 1)) == [(0, 0, 3), (2, 3, 5), (4, 5, 7)]


def test_overlapping_windows_continue_from_the_translations_already_given():
    model, [source] = build("gtransformer", size={"max_sentences": 2}), documents([2], 1, 2)
    search = Search(beam=2, overlap=1, precision="fp32")
    given = [20, 25, 9]
    found = search_units(model, TokenStore.of([source]), np.array([[0, 2]]), search, known={0: given})[1]
    assert translate_ids(model, [source], search, [[given]]) == [[given, found.tokens]]
    assert found.log_probability == pytest.approx(score_documents(model, [source], [[given, found.tokens]])[1])


@pytest.mark.parametrize("overlap", [0, 2])
def test_streaming_line_by_line_equals_translating_at_once(model, overlap, monkeypatch):
    monkeypatch.setattr(streaming, "available_batches", lambda lines: ([line] for line in lines))
    monkeypatch.setattr(streaming, "CONTEXT_ROWS", 1)
    lines = ["take red", "keep it", "take blue", "keep it", "keep it", "take green", "keep it", "keep it"]
    stream = LineStream(TrainedModel.load(Path(model), torch.device("cpu")), Search(overlap=overlap))
    batches = list(stream.translate(lines))
    assert len(batches[2]) == 3  # given out before the document ended
    assert [[line for batch in batches for line in batch]] == docmt.Translator.load(model).translate(
        [lines], 5, overlap
    )


def test_a_document_is_answered_while_standard_input_is_still_open(model):
    command = [sys.executable, "-m", "docmt", "translate", model]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as process:
        print("take red\n", file=process.stdin, flush=True)
        assert process.stdout.readline() == "nimm rot\n"
    assert process.returncode == 0


def test_running_prose_and_json_lines(translate):
    assert [len(line.split()) > 3 for line in translate("take red. Take it.\n", "--split-sentences").splitlines()] == [
        True
    ]
    record = {"id": 7, "source": ["take red", "", "keep it"]}
    assert json.loads(translate(json.dumps(record), "--jsonl")) == record | {
        "translation": ["nimm rot", "", "halte rot"]
    }


def test_bad_input_names_its_line_and_keeps_what_came_before(model, tmp_path, capsys):
    (tmp_path / "in.jsonl").write_text('{"source": ["take red"]}\n{"source": "take red"}\n')
    assert main(["translate", model, str(tmp_path / "in.jsonl")]) == 1
    output = capsys.readouterr()
    assert "nimm rot" in output.out and "in.jsonl, line 2" in output.err


def test_the_python_interface(model):
    translator, source = docmt.Translator.load(model), ["take red", "keep it"]
    assert translator.translate([source, [], [""]]) == [["nimm rot", "halte rot"], [], [""]]
    assert translator.translate([]) == translator.score([], []) == []
    right, wrong = translator.score([source] * 2, [["nimm rot", "halte rot"], ["nimm rot", "halte blau"]])
    assert right[0] == pytest.approx(wrong[0], abs=1e-4) and 0 > right[1] > wrong[1]
    with pytest.raises(DocmtError, match="list of documents"):
        translator.translate(source)
    with pytest.raises(DocmtError, match="document 1 has 2 sentences, but its translation 1"):
        translator.score([source], [["nimm rot"]])


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"model": "this.Model"}, "--model-class"),
        ({"format_version": 2}, "Upgrade"),
        ({"model": "san"}, "unknown key"),
    ],
)
def test_a_folder_never_makes_us_import_or_guess(model, tmp_path, change, message):
    path = shutil.copytree(model, tmp_path / "copy") / "model.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | change))
    with pytest.raises(DocmtError, match=message):
        docmt.Translator.load(path.parent)
    assert "this" not in sys.modules


def test_the_blockwise_top_k_equals_the_plain_one():
    torch.manual_seed(0)
    scores, log_p = torch.randn(7, 3), torch.randn(7, 3, 640)
    values, index = (scores[:, :, None] + log_p).flatten(1).topk(6)
    torch.testing.assert_close(best_continuations(scores.numpy(), log_p, 6), (values.numpy(), index.numpy()))
