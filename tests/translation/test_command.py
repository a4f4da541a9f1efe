import gzip
import io
import sys
from pathlib import Path

import pytest

from docmt.cli.main import main

CUES = "1\n00:00:01,000 --> 00:00:02,000\n- <i>{}</i>\n- {}\n".format


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("a.SRT").write_text(CUES("take red", "keep it"))
    Path("b.md.gz").write_bytes(gzip.compress(b"# take blue\n\n- keep it\n"))
    Path("c.txt").write_text("take green\nkeep it\n")


def test_several_files_keep_their_kinds_and_each_is_its_own_context(model):
    assert main(["translate", model, "--beam", "5", "a.SRT", "b.md.gz", "--output", "out", "c.txt"]) == 0
    assert {path.name: path.read_text() for path in Path("out").iterdir()} == {
        "a.SRT": CUES("nimm rot", "halte rot"),
        "b.md": "# nimm blau\n\n- halte blau\n",
        "c.txt": "nimm grün\nhalte grün\n",
    }


def test_standard_input_with_a_format_and_a_bar_on_a_terminal(model, monkeypatch, capsys):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(b"take\nred\n\nkeep it\n")))
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    assert main(["translate", model, "--format", "wrapped"]) == 0
    output = capsys.readouterr()
    assert output.out == "nimm\nrot\n\nhalte rot\n" and " sentences" in output.err


def test_a_failure_leaves_the_earlier_output_as_it_was(model, capsys):
    Path("out").mkdir()
    Path("out/d.jsonl").write_text("earlier")
    Path("d.jsonl").write_text('{"source": ["take red"]}\nbroken\n')
    assert main(["translate", model, "d.jsonl", "--output", "out/d.jsonl"]) == 1
    assert Path("out/d.jsonl").read_text() == "earlier"
    assert "d.jsonl, line 2" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("a.SRT c.txt", "need --output"),
        ("a.SRT --output .", "would replace its source"),
        ("a.SRT other/a.SRT --output out", "two of the files"),
        ("a.SRT b.md.gz --output c.txt", "not a folder"),
        ("a.SRT - --output out", "has no name"),
        ("a.SRT absent.txt --output out", "absent.txt: No such file"),
        ("a.SRT c.txt --format srt --output out", "c.txt, line 1"),
    ],
)
def test_faults_show_before_the_model_is_loaded(arguments, message, capsys):
    assert main(["translate", "no-model", *arguments.split()]) == 1
    assert message in capsys.readouterr().err and not Path("out").exists()
