"""Serving a stand-in for LNT or Codespeed on loopback, and talking to one."""
import email
import http.client
import json
import re
import ssl
import threading
import uuid
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace
from urllib.parse import parse_qsl, urlencode, urlsplit

PAGE = "<html><body>A page</body></html>"
FORM = "application/x-www-form-urlencoded"


class Refusal(Exception):
    """Its arguments are the status and the content."""


def fresh():
    return "n" + uuid.uuid4().hex


def ask(url, body=None, kind=FORM, **headers):
    """A GET, or a POST of text or of a form's fields. Redirects are not followed."""
    parts = urlsplit(url)
    connection = http.client.HTTPConnection(parts.netloc, timeout=120)
    text = urlencode(body) if isinstance(body, dict) else body
    connection.request("GET" if body is None else "POST", parts._replace(scheme="", netloc="").geturl(),
                       text and text.encode(), {"Content-Type": kind, **headers})
    with connection.getresponse() as response:
        text = response.read().decode()
    connection.close()
    return SimpleNamespace(status=response.status, text=text, location=response.getheader("Location"),
                           json=json.loads(text) if re.match(r'\[|{\s*"', text) else None)


def fields_of(kind, body):
    """A form's plain fields, and its uploads."""
    if not kind.startswith("multipart/"):
        return dict(parse_qsl(body)) if kind == FORM else {}, {}
    parts = {part.get_param("name", header="Content-Disposition"): part
             for part in email.message_from_string(f"Content-Type: {kind}\r\n\r\n{body}").get_payload()}
    return ({name: part.get_payload() for name, part in parts.items() if not part.get_filename()},
            {name: part for name, part in parts.items() if part.get_filename()})


class Handler(BaseHTTPRequestHandler):
    def answer(self, body):
        url, kind = urlsplit(self.path), self.headers.get("Content-Type", "")
        form, uploads = fields_of(kind, body)
        try:
            return self.server.app.answer(SimpleNamespace(
                method=self.command, path=url.path, query=dict(parse_qsl(url.query)), headers=self.headers, kind=kind,
                body=body, form=form, uploads=uploads, secure=self.server.url.startswith("https")))
        except Refusal as refusal:
            return refusal.args
        except (AttributeError, KeyError, TypeError, ValueError):  # data of the wrong shape, as in the real ones
            return 500, PAGE

    def do_POST(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0))).decode()
        self.server.requests.append((self.path, self.headers))
        fault = self.server.faults.pop(0) if self.server.faults else None
        reply = fault if isinstance(fault, tuple) else self.answer(body)
        if fault == "stall":
            self.server.over.wait(30)
        if fault in ("drop", "stall"):  # after the work is done
            return
        status, content, headers = (*reply, {})[:3]
        content = (content if isinstance(content, str) else json.dumps(content)).encode()
        self.send_response(status)
        for name, value in {**headers, "Content-Length": len(content)}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(content)

    do_GET = do_POST

    def log_message(self, *args):
        pass


@contextmanager
def serving(app, *faults, certificate=None):
    """A fault serves one request: "drop", "stall", or a reply to give in the place of the app's."""
    server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    if certificate:
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        context.load_cert_chain(*certificate)
        server.socket = context.wrap_socket(server.socket, server_side=True)
    server.app, server.faults, server.requests, server.over = app, list(faults), [], threading.Event()
    server.url = f"http{'s' if certificate else ''}://127.0.0.1:{server.server_port}"
    threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
    try:
        yield server
    finally:
        server.over.set()
        server.shutdown()
        server.server_close()
