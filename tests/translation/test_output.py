"""Stopping a job, and what it leaves on disk."""

import bz2
import gzip
import lzma
import os
import signal

import pytest

from docmt import DocmtError
from docmt.cli import translate as command
from docmt.cli.main import main
from docmt.translation.journal import journal_path
from tests.translation.stand_in import StandIn, translate_path

LINES = [f"Line {number} is here." for number in range(250)]
EXPECTED = "".join(f"{line.upper()}\n" for line in LINES)


@pytest.fixture
def source(tmp_path):
    (tmp_path / "in.txt").write_text("".join(f"{line}\n" for line in LINES))
    return tmp_path / "in.txt"


@pytest.fixture
def output(tmp_path):
    return tmp_path / "out" / "x.de"


def at_line(number, action):
    def translate(sentence):
        if sentence == LINES[number]:
            action()
        return sentence.upper()

    return StandIn(translate)


def docmt(monkeypatch, system, *arguments):
    monkeypatch.setattr(command, "load_system", lambda *_: system)
    try:
        return main(["translate", "stand-in", *map(str, arguments)])
    except SystemExit as stop:
        return stop.code


@pytest.mark.parametrize("kind", ["text", "markdown"])
@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_the_same_command_goes_on_after_a_signal(monkeypatch, source, output, number, kind):
    arguments, earlier = (
        (source, "--output", output, "--format", kind),
        signal.signal(signal.SIGINT, signal.default_int_handler),
    )
    try:
        assert docmt(monkeypatch, at_line(150, lambda: os.kill(os.getpid(), number)), *arguments) == 128 + number
    finally:
        signal.signal(signal.SIGINT, earlier)
    assert list(output.parent.iterdir()) == [journal_path(output)]
    with journal_path(output).open("a") as journal:
        journal.write('["half a li')
    system = StandIn(str.upper)
    assert docmt(monkeypatch, system, *arguments) == 0
    assert system.sent == LINES[100:]
    assert output.read_text() == EXPECTED and list(output.parent.iterdir()) == [output]


@pytest.mark.parametrize(("fingerprint", "first"), [("stand-in", 230), ("another", 0)])
def test_work_before_a_bad_byte_is_kept_for_the_same_system(source, output, fingerprint, first):
    good = source.read_bytes()
    source.write_bytes(good.replace(b"Line 230", b"Line \xff"))
    with pytest.raises(DocmtError, match="line 231"):
        translate_path(StandIn(str.upper), source, output=output)
    source.write_bytes(good)
    system = StandIn(str.upper)
    system.fingerprint = fingerprint
    translate_path(system, source, output=output)
    assert system.sent == LINES[first:] and output.read_text() == EXPECTED


def test_a_second_job_with_the_same_output_is_refused(source, output):
    def second_job():
        with pytest.raises(DocmtError, match="another docmt is writing"):
            translate_path(StandIn(str.lower), source, output=output)

    translate_path(at_line(150, second_job), source, output=output)
    assert output.read_text() == EXPECTED and list(output.parent.iterdir()) == [output]


def test_a_replaced_file_keeps_its_mode(source, tmp_path):
    (tmp_path / "x.de").touch(0o640)
    translate_path(StandIn(str.upper), source, output=tmp_path / "x.de")
    assert (tmp_path / "x.de").stat().st_mode & 0o777 == 0o640


@pytest.mark.parametrize(("suffix", "library"), [("gz", gzip), ("bz2", bz2), ("xz", lzma)])
def test_an_output_is_compressed_as_its_name_says(source, tmp_path, suffix, library):
    translate_path(StandIn(str.upper), source, output=tmp_path / f"x.de.{suffix}")
    assert library.decompress((tmp_path / f"x.de.{suffix}").read_bytes()).decode() == EXPECTED


def test_strict_makes_a_finding_an_error_and_still_writes(monkeypatch, source, output, caplog):
    system = StandIn(lambda sentence: sentence.upper().replace("E 170", "E 710").replace("X1", "710"))
    assert docmt(monkeypatch, system, source) == 0
    assert "in.txt, line 171: the translation changes or lacks the number 170" in caplog.text
    assert docmt(monkeypatch, system, source, "--strict", "--output", output) == 1 and output.exists()
    assert docmt(monkeypatch, StandIn(str.upper), source, "--strict") == 0
