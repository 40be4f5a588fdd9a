"""The official clients, on each of their transports."""

import asyncio
import subprocess

import pytest
import socketio

from rumpus.wire import Message, Rejected
from tests.node import ConnectError
from tests.programs import require
from tests.wire.rig import until

TEXT = "déjà vu, 你好, 🎲"
TRANSPORTS = [["polling"], ["websocket"], ["polling", "websocket"]]
every_transport = pytest.mark.parametrize("transports", TRANSPORTS, ids="+".join)
both_versions = pytest.mark.parametrize("version", [2, 4])


@both_versions
@every_transport
async def test_a_whole_conversation(rig, node, version, transports):
    client = await node.socketio(rig.url, "/side", version, transports, query={"a": "é 1"}, auth={"token": "t"})
    echo = rig.echoes[-1]
    assert echo.connection.handshake.query.items() >= {"a": "é 1", "token": "t"}.items()

    for number in range(200):
        client.emit("count", number, TEXT)
    assert [await client.next_args("count") for _ in range(200)] == [[number, TEXT] for number in range(200)]
    if len(transports) == 2:
        await client.upgraded()
    assert await client.call_args("both", {"x": [None]}, 2) == [{"x": [None]}, 2]
    assert await client.call("bytes", {"picture": b"\x01\x02\x03", "by": TEXT}) == {"picture": "AQID", "by": TEXT}
    assert (await client.call("lone", "\ud800"))["code"] == "malformed"

    echo.connection.send(Message(b'["file",{"_placeholder":true,"num":0}]', attachments=(b"\x00\xff",)))
    assert await client.next("file") == b"\x00\xff"
    assert await echo.connection.alive(20)

    echo.connection.send(Message.event("bye"))
    echo.connection.close()
    assert echo.closes == 0
    assert await client.closed() == "io server disconnect"
    assert client.received[-1].name == "bye"
    assert not await echo.connection.alive(20)


@both_versions
async def test_a_refused_client_hears_why(rig, node, version):
    async def gate(handshake):
        raise Rejected(401, "Log in first.")

    rig.wire.namespace("/members", gate)
    with pytest.raises(ConnectError, match="Log in first") as refusal:
        await node.socketio(rig.url, "/members", version)
    assert refusal.value.status == (401 if version == 4 else None)
    with pytest.raises(ConnectError, match="Invalid namespace"):
        await node.socketio(rig.url, "/nowhere", version)


@both_versions
async def test_an_oversize_message_is_explained_before_the_close(serve, node, version):
    rig = await serve(max_message_bytes=1000)
    for transport in ("polling", "websocket"):
        client = await node.socketio(rig.url, "/", version, [transport])
        client.emit("big", "x" * 2_000_000)
        assert "max_message_bytes" in (await client.next("fault"))["message"]
        await client.closed()


async def test_heartbeats_keep_quiet_clients_connected(serve, node):
    rig = await serve(ping_interval=0.1, ping_timeout=1.5)
    clients = [await node.socketio(rig.url, "/", version, t) for version in (2, 4) for t in TRANSPORTS]
    silent = await rig.socketio()
    await silent.ending()
    assert [await client.call("still", "here") for client in clients] == ["here"] * 6
    assert rig.wire.stats.drops == {"ping_timeout": 1}


async def test_leaving_and_vanishing_both_reach_the_receiver(rig, node):
    clients = [await node.socketio(rig.url, "/", version, t) for version in (2, 4) for t in TRANSPORTS[:2] * 2]
    for number, client in enumerate(clients):
        await (client.close() if number % 4 < 2 else client.drop())
    await until(lambda: all(echo.closes for echo in rig.echoes))


async def test_a_stopping_server_leaves_clients_free_to_reconnect(rig, node):
    clients = [await node.socketio(rig.url, "/", version, t) for version in (2, 4) for t in TRANSPORTS[:2]]
    await rig.wire.close()
    assert {await client.closed() for client in clients} <= {"transport close", "transport error"}
    with pytest.raises(ConnectError, match="503"):
        await node.socketio(rig.url)


@every_transport
async def test_python_socketio_takes_a_long_burst(rig, transports):
    client = socketio.AsyncClient(reconnection=False, handle_sigint=False)
    heard = asyncio.Queue()
    client.on("count", heard.put_nowait, namespace="/side")
    await client.connect(rig.url, transports=transports, namespaces=["/side"], wait_timeout=20)
    assert await client.call("say", TEXT, namespace="/side") == TEXT
    for number in range(100):
        rig.echoes[0].connection.send(Message.event("count", number))
    assert [await asyncio.wait_for(heard.get(), 20) for _ in range(100)] == list(range(100))
    await client.disconnect()


async def test_plain_websocket(rig, node):
    def gate(handshake):
        if handshake.cookies.get("user") != "ann":
            raise Rejected(401, "Log in first.")
        return rig.plain_gate(handshake)

    rig.wire.websocket("/members", gate)
    with pytest.raises(ConnectError, match="401: Log in first"):
        await node.websocket(rig.url + "/members")
    client = await node.websocket(rig.url + "/members/?room=AB", headers={"Cookie": "user=ann"})
    assert rig.echoes[0].connection.handshake.query == {"room": "AB"}
    client.send({"type": "chat", "text": TEXT})
    assert await client.next("chat") == {"type": "chat", "text": TEXT}
    assert await rig.echoes[0].connection.alive(20)
    rig.echoes[0].connection.close()
    assert await client.closed() == 1000


async def test_other_paths_reach_the_asgi_app(rig, node):
    client = await node.websocket(rig.url + "/own")
    assert await client.next("from_asgi") == {"type": "from_asgi"}


async def test_tls(serve, node, tmp_path):
    key, certificate = tmp_path / "key.pem", tmp_path / "certificate.pem"
    command = [require("openssl", "openssl"), "req", "-x509", "-nodes", "-subj", "/CN=localhost", "-newkey", "ec"]
    command += ["-pkeyopt", "ec_paramgen_curve:P-256", "-keyout", key, "-out", certificate]
    await asyncio.to_thread(subprocess.run, command, check=True, capture_output=True)
    rig = await serve(tls={"ssl_keyfile": key, "ssl_certfile": certificate})
    for transports in TRANSPORTS[1:]:
        client = await node.socketio(rig.url, transports=transports, headers={"Origin": rig.url, "Cookie": "a=b"})
        await client.upgraded()
        assert rig.echoes[-1].connection.handshake.cookies == {"a": "b"}
        assert await client.call("long", "x" * 200_000) == "x" * 200_000
        client.emit("big", "x" * 300_000)
        assert (await client.next("fault"))["code"] == "too_large"
        await client.closed()
