import gzip
import hashlib
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from docmt.cli.main import main
from docmt.corpus import download
from docmt.corpus.download import Download
from docmt.corpus.reader import read_corpus
from docmt.corpus.spec import CorpusSpec
from docmt.files import write_record

BODY = gzip.compress(b"a\nb\n\nc\n", mtime=0)  # in a test's name, which every worker must collect alike
CHECKSUM = f"md5:{hashlib.md5(BODY).hexdigest()}"


class Handler(BaseHTTPRequestHandler):
    """Gives the server's scripted answers in turn, and then the file."""

    def do_GET(self):
        self.server.requests += 1
        answer = self.server.script.pop(0) if self.server.script else BODY
        if answer in (202, 204):
            self.send_response(answer)
            self.send_header("Content-Length", "0")
            self.end_headers()
            return
        if isinstance(answer, int):
            self.send_error(answer)
            return
        self.send_response(200)
        self.send_header("Content-Encoding", "gzip")
        self.send_header("Content-Length", str(len(BODY if answer == "cut" else answer)))
        self.end_headers()
        self.wfile.write(BODY[:5] if answer == "cut" else answer)

    def log_message(self, *arguments):
        pass


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setattr(download, "FIRST_PAUSE_SECONDS", 0)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.script, server.requests = [], 0
        server.url = f"http://127.0.0.1:{server.server_port}/train.gz"
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def output(tmp_path):
    return tmp_path / "cache" / "train.gz"


def fetch(server, output, *more):
    return main(["download", server.url, "--output", str(output), *more])


def test_retries_then_uses_the_cache(server, output):
    server.script = [503, "cut"]
    assert fetch(server, output, "--checksum", CHECKSUM) == 0
    assert fetch(server, output, "--checksum", CHECKSUM) == 0
    assert (output.read_bytes(), server.requests) == (BODY, 3)


@pytest.mark.parametrize(
    ("script", "message"),
    [
        (["cut"] * download.ATTEMPTS, "transfer failed"),
        ([404], "404"),
        ([b"other"], f"not {CHECKSUM}"),
        ([b"<!DOCTYPE html><p>Sign in"], "web page"),
    ],
)
def test_a_failure_leaves_nothing(server, output, capsys, script, message):
    server.script = list(script)
    assert fetch(server, output, "--checksum", CHECKSUM) == 1
    assert message in capsys.readouterr().err
    assert server.requests == len(script)
    assert [path for path in output.parent.iterdir() if path.suffix != ".lock"] == []


@pytest.mark.parametrize(("script", "message"), [([202] * 4, "202 Accepted"), ([204], "204"), ([b""], "empty file")])
def test_an_answer_without_a_file_is_not_kept_or_pinned(server, output, capsys, script, message):
    server.script = list(script)
    assert fetch(server, output) == 1
    assert message in capsys.readouterr().err
    assert [path for path in output.parent.iterdir() if path.suffix != ".lock"] == []
    assert fetch(server, output) == 0


def test_an_empty_file_that_a_cache_holds_is_fetched_again(server, tmp_path):
    path = Download(server.url).path(tmp_path)
    pinned = {"url": server.url, "checksum": f"sha256:{hashlib.sha256().hexdigest()}"}
    write_record(path.with_name("train.gz.checksum.json"), "checksum", pinned)
    path.touch()
    assert next(read_corpus(CorpusSpec(source=server.url), tmp_path, tmp_path)).source == ["a", "b"]


def test_the_first_download_sets_the_checksum(server, output, capsys):
    assert fetch(server, output) == 0
    output.unlink()
    server.script = [b"changed"]
    assert fetch(server, output) == 1
    assert "first download" in capsys.readouterr().err
    assert fetch(server, output) == 0


def test_a_damaged_copy_is_fetched_again(server, output):
    assert fetch(server, output) == 0
    output.write_bytes(b"damaged")
    assert fetch(server, output) == 0
    assert output.read_bytes() == BODY


def test_a_url_stands_for_a_path(server, tmp_path):
    spec = CorpusSpec(source=server.url, checksums={server.url: CHECKSUM})
    assert spec.downloads() == [Download(server.url, CHECKSUM)]
    assert spec.local_files(tmp_path, tmp_path) == [spec.downloads()[0].path(tmp_path)]
    for _ in range(2):
        assert [document.source for document in read_corpus(spec, tmp_path, tmp_path)] == [["a", "b"], ["c"]]
    assert server.requests == 1
    spec.downloads()[0].path(tmp_path).write_bytes(b"put here by hand")
    assert next(read_corpus(spec, tmp_path, tmp_path)).source == ["a", "b"]


def test_cache_paths_differ_and_stay_inside(server, tmp_path):
    paths = {Download(f"{server.url}/{end}").path(tmp_path) for end in ("a/t.tgz", "b/t.tgz", "%2e%2e", "")}
    assert len(paths) == 4
    assert {path.resolve().parent.parent for path in paths} == {tmp_path.resolve()}
