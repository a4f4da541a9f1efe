"""Downloads that break, against a server that knows ranges."""

import random
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from docmt.corpus import download
from docmt.corpus.download import Download, fetch
from docmt.errors import DocmtError

BLOCK = 1 << 16
BODY, CHANGED = (random.Random(seed).randbytes(6 * BLOCK) for seed in (1, 2))


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        server = self.server
        start = int(self.headers.get("Range", "bytes=0-")[6:-1])
        server.starts.append(start)
        is_current = self.headers.get("If-Range") in server.version.values() or server.manner == "ignores If-Range"
        start = start if is_current and server.manner != "no ranges" else 0
        limit = server.limits.pop(0) if server.limits else len(server.body)
        if not limit or start >= len(server.body):
            self.send_error(416 if limit else 404)
            return
        self.send_response(206 if start else 200)
        start -= bool(start) and server.manner == "wrong range"
        size = len(server.body)
        span = {"Content-Range": f"bytes {start}-{size - 1}/{size}"} if start else {}
        for name, value in {**server.version, **span, "Content-Length": size - start}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(server.body[start : start + limit])

    def log_message(self, *arguments):
        pass


@pytest.fixture
def server(monkeypatch, tmp_path):
    monkeypatch.setattr(download, "FIRST_PAUSE_SECONDS", 0)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.body, server.version, server.manner, server.limits, server.starts = BODY, {"ETag": '"1"'}, "", [], []

        def get():
            fetch(Download(f"http://127.0.0.1:{server.server_port}/f"), tmp_path / "f")
            assert not list(tmp_path.glob("*.part*"))
            return (tmp_path / "f").read_bytes()

        server.get = get
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


@pytest.mark.parametrize("version", [{"ETag": '"1"'}, {"Last-Modified": "Mon, 02 Jan 2023 10:00:00 GMT"}])
def test_a_line_that_keeps_breaking_gets_there(server, version):
    server.version, server.limits = version, [BLOCK] * 6
    assert server.get() == BODY
    assert server.starts == list(range(0, len(BODY), BLOCK))


@pytest.mark.parametrize("version", [{}, {"ETag": 'W/"1"'}])
def test_a_file_of_unknown_version_starts_again(server, version):
    server.version, server.limits = version, [BLOCK]
    assert (server.get(), server.starts) == (BODY, [0, 0])


@pytest.mark.parametrize(
    ("changes", "starts"),
    [
        ({}, [BLOCK]),
        ({"manner": "no ranges"}, [BLOCK]),
        ({"manner": "wrong range"}, [BLOCK, 0]),
        ({"body": CHANGED, "version": {"ETag": '"2"'}}, [BLOCK]),
        ({"body": CHANGED, "version": {"ETag": '"2"'}, "manner": "ignores If-Range"}, [BLOCK, 0]),
        ({"body": b"shorter"}, [BLOCK, 0]),
    ],
)
def test_a_later_run_resumes_and_never_joins_two_versions(server, tmp_path, changes, starts):
    server.limits = [BLOCK, 0]
    with pytest.raises(DocmtError, match="first 65,536 bytes are kept"):
        server.get()
    assert not (tmp_path / "f").exists()
    vars(server).update(changes, starts=[])
    assert (server.get(), server.starts) == (server.body, starts)
