"""A relay between two of the tests' own servers, to strike at an exact moment of their talk."""

import threading
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import requests

from litscreen.demo.service import LOOPBACK

NOT_RELAYED = {"connection", "content-encoding", "content-length", "transfer-encoding"}


@dataclass(frozen=True)
class Call:
    method: str
    path: str
    headers: dict
    body: bytes


class Proxy:
    """Each call goes to `handle`, which returns a reply, or None to cut the connection."""

    def __init__(self, target=None):
        self.target = target
        self.handle = self.forward
        self._server = ThreadingHTTPServer((LOOPBACK, 0), _Handler)
        self._server.proxy = self
        self.url = f"http://{LOOPBACK}:{self._server.server_port}"

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, daemon=True).start()
        return self

    def __exit__(self, *_error):
        self._server.shutdown()
        self._server.server_close()

    def forward(self, call):
        try:
            return requests.request(
                call.method,
                self.target + call.path,
                headers=call.headers,
                data=call.body,
                allow_redirects=False,
                timeout=300,
            )
        except requests.RequestException:
            return None

    def strike_after(self, method, path, action, reply_arrives=True):
        """Run `action` once, when the target has carried out such a call but not yet replied.

        Returns an event that is set afterwards.
        """
        struck, only_once = threading.Event(), threading.Lock()

        def handle(call):
            reply = self.forward(call)
            if call.method == method and path in call.path and only_once.acquire(blocking=False):
                action()
                struck.set()
                return reply if reply_arrives else None
            return reply

        self.handle = handle
        return struck


class _Handler(BaseHTTPRequestHandler):
    def relay(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        reply = self.server.proxy.handle(Call(self.command, self.path, dict(self.headers), body))
        if reply is None:
            return
        try:
            self.send_response_only(reply.status_code)
            for name, value in reply.headers.items():
                if name.lower() not in NOT_RELAYED:
                    self.send_header(name, value)
            self.send_header("Content-Length", str(len(reply.content)))
            self.end_headers()
            self.wfile.write(reply.content)
        except ConnectionError:
            pass  # The caller was the one killed.

    do_GET = do_POST = do_PATCH = do_DELETE = relay
