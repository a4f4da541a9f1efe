"""A stand-in for an OpenAI-compatible server, on this machine."""

import json
import re
import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

HANG = "(no reply)"  # compared by identity


def asked_sentence(body):
    """Of a request in docmt's own prompt."""
    return re.findall(r"^\w+: (.*)\n\w+:$", body["messages"][-1]["content"], re.M)[-1]


class Handler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def send(self, status, content, **headers):
        data = json.dumps(content).encode()
        with suppress(OSError):
            self.send_response(status)
            for name, value in {"Content-Type": "application/json", "Content-Length": len(data), **headers}.items():
                self.send_header(name, str(value))
            self.end_headers()
            self.wfile.write(data)

    def do_GET(self):
        self.send(200, {"data": [{"id": self.server.model}]})

    def do_POST(self):
        server, body = self.server, json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        server.requests.append(body)
        server.headers.append({"path": self.path} | {name.lower(): value for name, value in self.headers.items()})
        reply = server.script.pop(0) if server.script else server.answer(body)
        if reply is HANG:
            server.closing.wait()
        elif isinstance(reply, int):
            said = {"error": {"message": f"No, {self.headers['Authorization']}"}}
            self.send(reply, said, Location=f"{server.url}/elsewhere", **{"retry-after-ms": 1})
        else:
            text, reason = reply if isinstance(reply, tuple) else (reply, "stop")
            self.send(200, {"choices": [{"message": {"role": "assistant", "content": text}, "finish_reason": reason}]})


@contextmanager
def chat_server(answer):
    """It first plays its `script`: a status, a text, a text with its finish reason, or HANG. Then `answer` replies."""
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.answer, server.script, server.requests, server.headers, server.model = answer, [], [], [], "mock"
        server.url, server.closing = f"http://127.0.0.1:{server.server_port}/v1", threading.Event()
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield server
        finally:
            server.closing.set()
            server.shutdown()
