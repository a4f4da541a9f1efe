import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import torch

import docmt
from docmt.checkpoints.backbones import open_model
from docmt.cli.main import main
from docmt.decoding.settings import Search
from docmt.errors import DocmtError
from docmt.models.folder import TrainedModel
from docmt.systems.base import Request
from docmt.systems.model import ModelSystem
from docmt.translation.formats.plain import read_segments
from docmt.translation.pipeline import Pipeline
from docmt.translation.settings import Handling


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
    piece, flag = "take red\nkeep it\nkeep it\n", "--overlap=0"
    assert translate(piece * 333 + "take blue\n", flag) == translate(piece, flag) * 333 + "nimm blau\n"


def test_context_goes_on_after_a_cut_unless_the_plain_cut_is_asked_for(translate, model):
    sources = [[f"take {colour}"] * 3 + ["keep it"] for colour in ("red", "blue")]

    def after_the_cut(*flags):
        return [translate("\n".join(source), *flags).splitlines()[3] for source in sources]

    assert len(set(after_the_cut("--overlap=0"))) == 1
    assert after_the_cut() == after_the_cut("--overlap=1") == ["halte rot", "halte blau"]
    targets = [[f"nimm {colour}"] * 3 + ["halte rot"] for colour in ("rot", "blau")]
    right, wrong = docmt.Translator.load(model).score(sources, targets)
    assert right[3] > wrong[3] + 1
    right, wrong = docmt.Translator.load(model).score(sources, targets, overlap=0)
    assert right[3] == pytest.approx(wrong[3], abs=1e-4)


@pytest.mark.parametrize("overlap", [0, 1, "auto"])
def test_streaming_line_by_line_equals_translating_at_once(model, overlap):
    lines = ["take red", "keep it", "take blue", "keep it", "keep it", "take green", "keep it", "keep it"]
    system, read = ModelSystem(TrainedModel.load(Path(model), torch.device("cpu")), Search(overlap=overlap)), []

    def slowly():
        for line in lines:
            read.append(line)
            yield from (line, None)

    found = [(one.text, len(read)) for _, [one] in Pipeline(system, Handling()).run(read_segments(slowly()))]
    assert found[0][1] == 3  # given out before the document ended
    assert [[text for text, _ in found]] == docmt.Translator.load(model).translate([lines], 5, overlap)


def test_a_document_is_answered_while_standard_input_is_still_open(model):
    command = [sys.executable, "-m", "docmt", "translate", model]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as process:
        print("take red\n", file=process.stdin, flush=True)
        assert [process.stdout.readline() for _ in range(2)] == ["nimm rot\n", "\n"]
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


def test_text_and_files_from_python(model, tmp_path):
    translator = docmt.Translator.load(model)
    result = translator.translate_text("take red\nkeep it\nЖ\n", beam=2)
    assert result.text == "nimm rot\nhalte rot\nЖ\n"
    assert [(finding.line, finding.problem) for finding in result.findings] == [(3, "untranslated")]
    with pytest.raises(DocmtError, match="line 1: left untranslated"):
        translator.translate_text("Ж", strict=True)
    (tmp_path / "a.md").write_text("# take blue\n")
    assert translator.translate_file(tmp_path / "a.md", tmp_path / "b.md").text == "# nimm blau\n"
    assert (tmp_path / "b.md").read_text() == translator.translate_text("# take blue\n", "markdown").text
    with pytest.raises(DocmtError, match="would replace its source"):
        translator.translate_file(tmp_path / "a.md", tmp_path / "a.md")


def test_a_model_says_when_it_was_cut_off_and_a_second_try_has_more_room(tiny_checkpoint):
    trained = open_model(str(tiny_checkpoint("t5")[0]), torch.device("cpu"), "en", "de")
    system = ModelSystem(trained, Search(beam=1, precision="fp32"))
    [[first]], [[second]] = (system.translate([Request(["keep it"])], retry=retry) for retry in (False, True))
    assert first.truncated and len(second.ids) > len(first.ids)


def test_other_weights_or_another_search_have_another_fingerprint(model):
    trained = TrainedModel.load(Path(model), torch.device("cpu"))
    before = ModelSystem(trained, Search()).fingerprint
    assert ModelSystem(trained, Search(batch_sentences=1)).fingerprint == before
    assert ModelSystem(trained, Search(beam=2)).fingerprint != before
    trained.model.target_embedding.weight.data += 1e-3
    assert ModelSystem(trained, Search()).fingerprint != before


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
