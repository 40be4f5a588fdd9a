"""Every HTTP route gets every wrong shape, in its path, its query, its headers and its body."""

import asyncio
import json
import logging
import re
from urllib.parse import quote

import httpx
from starlette.routing import Mount

from rumpus.server import site
from rumpus.server.admin.settings import AdminSettings
from rumpus.server.loading import bundled_names
from tests.fuzz.shapes import WRONG

TOKEN = "an-admin-token-long-enough"
TEXTS = [quote(value[:300] if isinstance(value, str) else json.dumps(value)[:300], safe="") for value in WRONG]
TEXTS += ["%ff", "%ed%a0%80", "%", "..%2f..%2f", "9" * 5000]
FIELDS = ["login", "password", "old_password", "isGuest"]
BODIES = [json.dumps(value).encode() for value in WRONG]
BODIES += [json.dumps({"login": "Ann", "password": "", name: value}).encode() for name in FIELDS for value in WRONG]
BODIES += [b"", b"{", b"\xff", b'{"login":"\\ud800","password":""}', b'{"a":' + b"[" * 50_000]
FORM = b'--b\r\nContent-Disposition: form-data; name="userpic"; filename="a"\r\n\r\n\x89PNG\r\n\x1a\n\r\n--b--\r\n'
HEADERS = [
    f"{name}: {value}"
    for name in ("Authorization", "Cookie", "Origin", "Range", "If-Modified-Since", "Content-Type", "Accept")
    for value in ("", "\xff", 'a="', "Bearer \xe9", "http://[", "bytes=9-1,-", "rumpus_session=\xff")
]


class Asker:
    """Writes requests as they are: an HTTP client would mend or refuse many of them."""

    def __init__(self, url):
        self.url, self.writer, self.statuses = httpx.URL(url), None, set()

    async def ask(self, method, target, headers=(), body=b""):
        if self.writer is None:
            self.reader, self.writer = await asyncio.open_connection(self.url.host, self.url.port)
        lines = [f"{method} {target} HTTP/1.1", *headers, "Host: game.test", f"Content-Length: {len(body)}", "", ""]
        self.writer.write("\r\n".join(lines).encode("latin-1") + body)
        async with asyncio.timeout(20):
            head = await self.reader.readuntil(b"\r\n\r\n")
            if length := re.search(rb"content-length: (\d+)", head):
                await self.reader.readexactly(int(length[1]))
        if b"connection: close" in head:
            self.close()
        self.statuses.add(status := int(head.split()[1]))
        assert status < 500, f"{status} for {method} {target:.200} {headers} {body[:200]}"

    def close(self):
        if self.writer is not None:
            self.writer.close()
            self.writer = None


async def test_no_shape_of_any_request_gets_500(serve, monkeypatch, caplog):
    routes, build = [], site.Starlette
    monkeypatch.setattr(site, "Starlette", lambda **given: routes.extend(given["routes"]) or build(**given))
    server = await serve(*bundled_names(), admin=AdminSettings(token=TOKEN))
    async with httpx.AsyncClient(trust_env=False) as http:
        guest = (await http.put(f"{server.url}/api/user", json={"login": "Bo", "isGuest": True})).json()
    asker = Asker(server.url)
    paths = {
        route.path + "/{file}" if isinstance(route, Mount) else route.path.rstrip("/") or "/": route for route in routes
    }
    for path, route in [*paths.items(), ("/socket.io/", None)]:
        bearer = f"Authorization: Bearer {TOKEN if 'admin' in path else guest['token']}"
        plain = re.sub(r"{\w+}", "0", path.replace("{game}", "runes").replace("{file}", "index.html"))
        for method in (getattr(route, "methods", None) or {"GET", "POST"}) - {"HEAD", "OPTIONS"}:
            # Logging out would shut the later routes.
            proof = [] if (method, path) == ("DELETE", "/api/session") else [bearer]
            for text in TEXTS:
                if "{" in path:
                    await asker.ask(method, re.sub(r"{\w+}", text, path), proof)
                if method == "GET" and "." not in path.removeprefix("/socket.io"):
                    names = ("limit", "before", "around", "since", "find", "link", "sid")
                    for name in names if "api" in path else names[-1:]:
                        await asker.ask(method, f"{plain}?EIO=4&transport=polling&{name}={text}", proof)
            for header in HEADERS:
                await asker.ask(method, plain, [header])
            if method in ("PUT", "POST") and path.startswith("/api"):
                for body in BODIES:
                    await asker.ask(method, plain, proof, body)
                for end in range(0, len(FORM) + 1, 4):
                    for kind in ("multipart/form-data; boundary=b", "multipart/form-data", "multipart/x; charset=?"):
                        await asker.ask(method, plain, [*proof, f"Content-Type: {kind}"], FORM[: len(FORM) - end])
        for method in ("OPTIONS", "PATCH"):
            await asker.ask(method, plain, ["Origin: \xff", "Access-Control-Request-Method: \xff"])
    asker.close()
    assert asker.statuses >= {200, 400, 401, 403, 404, 405}
    assert [record for record in caplog.records if record.levelno >= logging.ERROR] == []
