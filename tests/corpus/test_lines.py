import gzip
import io
import sys

import pytest

from docmt.corpus import containers, lines
from docmt.corpus.documents import Document
from docmt.corpus.jsonl import read_documents, write_documents
from docmt.corpus.lines import read_lines
from docmt.errors import DocmtError


@pytest.fixture
def read(tmp_path):
    def read(data, encoding=None):
        (tmp_path / "f.txt").write_bytes(data)
        return list(read_lines(tmp_path / "f.txt", encoding))

    return read


@pytest.mark.parametrize(
    ("data", "expected"),
    [
        (b"", []),
        (b"\xef\xbb\xbf", []),
        (b"\n", [""]),
        (b"a\rb\nc\r\n", ["a b", "c"]),
        (b"a\r\rb\r", ["a", "", "b"]),
        (b"a\n\xef\xbb\xbfb", ["a", "b"]),
        (b"BZh9 is text", ["BZh9 is text"]),
        ("\ufeffa\u2028b\n".encode("utf-16-be"), ["a b"]),
    ],
)
def test_lines(read, data, expected):
    assert read(data) == expected


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_blocks_may_end_anywhere(read, monkeypatch, newline, encoding):
    monkeypatch.setattr(containers, "BLOCK_BYTES", 5)
    monkeypatch.setattr(lines, "_CR_EVIDENCE", 20)
    text = newline.join(["scho\u0308n 中文", "", "😀"] * 9)
    assert read(text.encode(encoding)) == ["schön 中文", "", "😀"] * 9


@pytest.mark.parametrize("newline", [b"\n", b"\r"])
def test_wrong_encoding_names_line_and_setting(read, newline):
    data = newline.join([b"a", b"b", b"sch\xf6n"])
    with pytest.raises(DocmtError, match=r"f\.txt, line 3: byte 0xf6.*`encoding`"):
        read(data)
    assert read(data, "cp1252")[2] == "schön"


def test_utf16_without_a_mark_needs_the_setting(read):
    with pytest.raises(DocmtError, match="utf-16-le"):
        read("a\nb".encode("utf-16-le"))
    assert read("a\nb".encode("utf-16-le"), "utf-16-le") == ["a", "b"]


def test_cut_gzip_is_refused(read):
    with pytest.raises(DocmtError, match="cut short"):
        read(gzip.compress(b"a\n" * 1000)[:-9])


def test_line_limit(read):
    with pytest.raises(DocmtError, match="line 2: longer than the limit"):
        read(b"a\n" + b"x" * (lines.MAX_LINE_CHARACTERS + 1))


def test_expansion_limit(read, monkeypatch):
    monkeypatch.setattr(containers, "FREE_EXPANSION_BYTES", 1000)
    with pytest.raises(DocmtError, match="expands to over 500 times"):
        read(gzip.compress(b"a\n" * 500_000))


def test_standard_input_gives_a_line_before_the_next_is_typed(monkeypatch):
    typed = [b"first\n", b"second\n"]

    class Keyboard(io.RawIOBase):
        def readable(self):
            return True

        def readinto(self, buffer):
            data = typed.pop(0) if typed else b""
            buffer[: len(data)] = data
            return len(data)

    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BufferedReader(Keyboard())))
    stream = read_lines("-")
    assert (next(stream), typed) == ("first", [b"second\n"])
    assert list(stream) == ["second"]


@pytest.mark.parametrize("name", ["d.jsonl", "d.jsonl.gz"])
def test_stored_documents_are_exact(tmp_path, name):
    documents = [Document("a", [" x\u2028\n", ""], [["o\u0308", "\r"]]), Document("b", ["y"])]
    write_documents(tmp_path / name, documents)
    assert list(read_documents(tmp_path / name)) == documents
