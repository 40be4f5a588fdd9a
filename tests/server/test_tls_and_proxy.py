import asyncio
import io
import random
import re
import socket
import ssl
import subprocess
from pathlib import Path
from types import SimpleNamespace

import httpx
import pytest
from PIL import Image

from rumpus.server import Identity, serving
from rumpus.server.loading import SetupError
from rumpus.server.tls import TlsSettings, tls_context
from rumpus.wire import WireSettings
from tests.native import Native
from tests.programs import free_port, require
from tests.serving import until

MANUAL = Path(__file__).parents[2] / "docs" / "operating.md"


def certify(folder, *key_flags):
    folder.mkdir(exist_ok=True)
    command = [require("openssl", "openssl"), "req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256"]
    command += ["-subj", "/CN=rumpus", "-addext", "subjectAltName=IP:127.0.0.1", "-keyout", "privkey.pem"]
    subprocess.run([*command, "-out", "fullchain.pem", *(key_flags or ["-nodes"])], cwd=folder, check=True)
    return TlsSettings(certificate=folder / "fullchain.pem", key=folder / "privkey.pem")


@pytest.fixture
def pem(tmp_path):
    return certify(tmp_path)


def client(url, pem, address=None):
    trust = ssl.create_default_context(cafile=pem.certificate)
    return httpx.AsyncClient(base_url=url, transport=httpx.AsyncHTTPTransport(verify=trust, local_address=address))


async def play_on_every_transport(node, server, http):
    """Also shows that the page's own origin is recognised, by the cookie being set and then believed."""
    registered = await http.put(
        "/api/user", json={"login": "Ann", "password": "sesame"}, headers={"Origin": server.url}
    )
    assert "Secure" in registered.headers["set-cookie"]
    headers = {"Origin": server.url, "Cookie": f"rumpus_session={registered.json()['token']}"}
    ann = await Native.connect(node, server, headers=headers)
    ann.seat = await ann.ok("create", game="relay")
    assert (await ann.until(bool))["room"]["players"][0]["name"] == "Ann"
    players = [ann]
    for options in ({"transports": ["polling"]}, {"transports": None}, {"transports": None, "version": 2}):
        players.append(await Native.connect(node, server, **options))
        await players[-1].ok("join", room=ann.room)
        if options["transports"] is None:
            await players[-1].client.upgraded()
    for number, sender in enumerate(players):
        text = f"{number}象" * 50_000
        await sender.act("send", data=text)
        assert [await player.event("message") == text for player in players] == [True] * 4
    ann.client.emit("chat", "x" * 300_000)
    await ann.client.closed()
    await players[2].act("send", data="after")


async def test_the_command_serves_tls(launch, node, pem):
    server = await launch("relay", "--tls-certificate", pem.certificate, "--tls-key", pem.key)
    assert server.url.startswith("https://")
    async with client(server.url, pem) as http:
        await play_on_every_transport(node, server, http)
        with pytest.raises(httpx.TransportError):
            await http.get(server.url.replace("https", "http"))
    assert (await server.stop(), server.log.read_text()) == (0, "")


def test_files_that_cannot_serve_tls_are_named(pem, tmp_path):
    other, locked = certify(tmp_path / "other"), certify(tmp_path / "locked", "-passout", "pass:sesame")
    for settings, complaint in [
        (TlsSettings(certificate=pem.certificate, key=other.key), "not a PEM certificate and its key"),
        (TlsSettings(certificate=tmp_path / "gone.pem"), "gone.pem.*No such file"),
        (locked, "is encrypted"),
    ]:
        with pytest.raises(SetupError, match=complaint):
            tls_context(settings)
    with pytest.raises(ValueError, match="needs certificate"):
        TlsSettings(key=pem.key)


@pytest.fixture
async def nginx(tmp_path, pem):
    """Runs the manual's configuration, with only the two ports and the certificate's folder changed."""
    started = []

    async def start(url):
        site = re.search(r"```nginx\n(.*?)```", MANUAL.read_text(), re.DOTALL)[1]
        address = ("127.0.0.1", free_port())
        site = site.replace("127.0.0.1:8000", url.removeprefix("http://")).replace("/etc/ssl/rumpus", str(tmp_path))
        site = site.replace("listen 443", "listen {}:{}".format(*address))
        folders = "".join(f"{kind}_temp_path {kind};" for kind in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi"))
        main = f"daemon off; master_process off; pid nginx.pid; events {{}} http {{ access_log off; {folders} {site} }}"
        (tmp_path / "nginx.conf").write_text(main)
        program = require("nginx", "nginx-light", "/usr/sbin:/usr/local/bin:/opt/homebrew/bin")
        started.append(
            await asyncio.create_subprocess_exec(program, "-p", tmp_path, "-c", "nginx.conf", "-e", "stderr")
        )

        def is_listening():
            with socket.socket() as probe:
                return probe.connect_ex(address) == 0

        await until(is_listening)
        return SimpleNamespace(url="https://{}:{}".format(*address))

    yield start
    for process in started:
        process.terminate()
        await process.wait()


async def test_it_works_behind_nginx_as_the_manual_has_it(serve, nginx, node, pem):
    front = await nginx((await serve("relay", wire=WireSettings(proxies=("127.0.0.1",)))).url)
    async with client(front.url, pem) as http:
        await play_on_every_transport(node, front, http)
        picture = io.BytesIO()
        Image.frombytes("RGB", (800, 800), random.Random(1).randbytes(1_920_000)).save(picture, "PNG")
        assert (await http.post("/api/user", files={"userpic": picture.getvalue()})).json()["userpic_path"]
        paths = ("/", "/admin", "/admin/api/status", "/metrics")
        assert [(await http.get(path)).status_code for path in paths] == [200, 200, 401, 401]
        assert (await http.get("/rumpus", follow_redirects=True)).url == f"{front.url}/rumpus/"


async def test_behind_nginx_a_client_has_its_own_address_and_cannot_claim_another(nginx, pem, tmp_path):
    seen = []

    async def login(handshake):
        seen.append(handshake.address)
        return Identity(1, "Ann")

    async with serving("relay", port=0, data=tmp_path / "data", login=login, wire={"proxies": "127.0.0.1"}) as server:
        front = await nginx(server.url)
        async with client(front.url, pem, address="127.0.0.7") as http:
            forged = {"X-Forwarded-For": "203.0.113.9", "X-Forwarded-Host": "a.test", "Origin": "https://a.test"}
            assert "access-control-allow-origin" not in (await http.get("/api/session", headers=forged)).headers
    assert set(seen) == {"127.0.0.7"}
