"""The scripted model: an HTTP server that plays each agent its steps, and keeps what it heard."""

import json
import socket
import ssl
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit

from msgspec.structs import replace

from .drivers import DRIVERS
from .protocols import anthropic, as_json, chat, gemini, responses
from .script import Step

ANSWER = "Picking up where we left off."
TLS_HANDSHAKE = b"\x16"
PROTOCOLS = (anthropic, chat, gemini, responses)


class Model:
    """Serves each agent under a path of its own, so that several can follow different scripts at once."""

    def __init__(self, listener):
        self.heard = []
        self.tls = None  # a context, with which HTTPS is served on the same port
        self._scripts = {}
        self._lock, self._closed = threading.Lock(), threading.Event()
        self._server = Server(listener, self)
        threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()

    def url(self, agent):
        return f"http://127.0.0.1:{self._server.socket.getsockname()[1]}/{agent}"

    def play(self, agent, steps):
        """The last step repeats. With no steps, every request gets ANSWER."""
        with self._lock:
            self._scripts[agent] = list(steps)

    def forget(self, agent):
        with self._lock:
            self.heard[:] = [heard for heard in self.heard if heard.agent != agent]

    def answer(self, target, payload):
        path = urlsplit(target).path
        agent = path.split("/")[1]
        for protocol in PROTOCOLS:
            if payload and agent in DRIVERS and protocol.matches(path):
                body = json.loads(payload)
                return protocol.reply(self._step_for(replace(protocol.hear(body), agent=agent)), path, body)
        for protocol in PROTOCOLS:
            if response := protocol.other(path):
                return response
        return as_json(404, {"error": {"message": f"no route {path}"}})

    def _step_for(self, heard):
        if aside := DRIVERS[heard.agent].side_reply(heard):
            return aside
        with self._lock:
            self.heard.append(heard)
            steps = self._scripts.get(heard.agent) or [Step(text=ANSWER)]
            step = steps.pop(0) if len(steps) > 1 else steps[0]
        if callable(step):
            step = step(heard)
        if step.hang:
            self._closed.wait()
        return step

    def close(self):
        self._closed.set()
        self._server.shutdown()


class Server(ThreadingHTTPServer):
    def __init__(self, listener, model):
        super().__init__(listener.getsockname(), Handler, bind_and_activate=False)
        self.socket.close()
        self.socket, self.model = listener, model

    def finish_request(self, request, client_address):
        if request.recv(1, socket.MSG_PEEK) != TLS_HANDSHAKE:
            return super().finish_request(request, client_address)
        with self.model.tls.wrap_socket(request, server_side=True) as secured:
            return super().finish_request(secured, client_address)

    def handle_error(self, request, client_address):
        if not isinstance(sys.exception(), ConnectionError | ssl.SSLEOFError):  # as a killed agent causes
            super().handle_error(request, client_address)


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def serve(self):
        response = self.server.model.answer(self.path, self.payload())
        self.send_response(response.status)
        for name, value in {**response.headers, "content-length": str(len(response.body))}.items():
            self.send_header(name, value)
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(response.body)

    do_GET = do_POST = do_HEAD = serve  # noqa: N815 (http.server's names)

    def payload(self):
        if "chunked" not in self.headers.get("transfer-encoding", ""):
            return self.rfile.read(int(self.headers.get("content-length", 0)))
        chunks = []
        while size := int(self.rfile.readline(), 16):
            chunks.append(self.rfile.read(size + 2)[:-2])
        self.rfile.readline()
        return b"".join(chunks)

    def log_message(self, *_):
        """Requests are kept in `heard`, not printed."""
