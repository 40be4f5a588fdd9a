"""Long-polling and the upgrade, request by request."""

import asyncio

import httpx
import pytest

from rumpus.wire import Message
from rumpus.wire.engineio.session import node_of
from tests.wire.rig import SOCKET_IO, until


async def probe(rig, poller):
    raw = await rig.websocket(f"{SOCKET_IO}&sid={poller.sid}")
    raw.send("2probe")
    assert await raw.text() == "3probe"
    return raw


async def test_polls_during_an_upgrade_are_released_and_events_arrive_once_in_order(rig):
    poller = await rig.polling()
    send = rig.echoes[0].connection.send
    first = asyncio.create_task(poller.poll())
    await rig.parked(poller)
    raw = await probe(rig, poller)
    assert await first == "6"
    for number in range(3):
        send(Message.event("n", number))
        assert await poller.poll() == "6"
    raw.send("5")
    raw.send('42["n",3]')
    assert [await raw.text() for _ in range(4)] == [f'42["n",{number}]' for number in range(4)]
    assert (await poller.get()).status_code == 400
    assert await (await rig.websocket(f"{SOCKET_IO}&sid={poller.sid}")).ending() == ([], 1008)


async def test_a_failed_upgrade_leaves_polling_alive(rig):
    poller = await rig.polling()
    rig.echoes[0].connection.send(Message.event("kept"))
    assert (await rig.http.get(f"{SOCKET_IO}&sid={poller.sid}")).status_code == 400
    raw = await probe(rig, poller)
    raw.send("nonsense")
    await raw.ending()
    assert await poller.poll() == '42["kept"]'


async def test_engine_io_3_counts_utf_16_units(rig):
    poller = await rig.polling(3)
    batch = '7:42["é"]8:42["你好"]8:42["🎲"]'
    await poller.post(batch.encode())
    assert await poller.poll() == batch
    assert rig.echoes[0].messages == [("é",), ("你好",), ("🎲",)]


async def test_two_hundred_events_in_one_post(rig):
    poller = await rig.polling()
    batch = "\x1e".join(f'42["n",{number}]' for number in range(200))
    assert (await poller.post(batch)).text == "ok"
    assert await poller.poll() == batch


async def test_two_sessions_share_a_keep_alive_connection_and_name_their_process(serve):
    rig = await serve(node="w-1")
    pollers = [await rig.polling(), await rig.polling()]
    for number, poller in enumerate(pollers):
        await poller.post(f'42["n",{number}]')
    assert [await poller.poll() for poller in pollers] == ['42["n",0]', '42["n",1]']
    assert [node_of(poller.sid) for poller in pollers] == ["w-1", "w-1"]


async def test_a_second_poll_ends_the_session(rig):
    poller = await rig.polling()
    first = asyncio.create_task(poller.poll())
    await rig.parked(poller)
    assert (await poller.get()).status_code == 400
    assert await first == "1"
    assert rig.wire.stats.drops == {"overlap": 1}


async def test_an_aborted_poll_ends_the_session(rig):
    poller = await rig.polling()
    raw = await rig.connect()
    raw.request(poller.url, {"Host": "game.test"})
    await rig.parked(poller)
    raw.writer.close()
    await until(lambda: rig.echoes[0].closes)
    assert (await poller.get()).status_code == 400


async def test_a_post_that_never_finishes_ends_the_session(serve):
    rig = await serve(ping_timeout=0.5)
    poller = await rig.polling()
    raw = await rig.connect()
    raw.write(f"POST {poller.url} HTTP/1.1\r\nHost: game.test\r\nContent-Length: 9\r\n\r\n42".encode())
    assert b" 408 " in await raw.reader.readline()
    assert rig.wire.stats.drops == {"slow_request": 1}


async def test_last_words_wait_for_the_next_poll(rig):
    poller = await rig.polling()
    rig.echoes[0].connection.send(Message.event("bye"))
    closing = asyncio.create_task(rig.wire.close())
    await until(lambda: rig.echoes[0].closes)
    assert [await poller.poll(), await poller.poll()] == ['42["bye"]', "1"]
    await closing


async def test_requests_that_make_no_sense_get_400_with_cors(rig):
    queries = ["", "EIO=4", "EIO=2&transport=polling", "EIO=04&transport=polling", "EIO=4&transport=polling&sid=x"]
    for query in queries:
        response = await rig.http.get(f"/socket.io/?{query}", headers={"Origin": "https://other.test"})
        assert response.status_code == 400
        assert response.headers["access-control-allow-origin"] == "https://other.test"
        assert response.headers["access-control-allow-credentials"] == "true"
    assert rig.wire.stats.connections == 0


async def test_a_preflight_allows_the_headers_asked_for(rig):
    asked = {"Access-Control-Request-Method": "POST", "Access-Control-Request-Headers": "x-token"}
    response = await rig.http.options("/socket.io/", headers={"Origin": "https://other.test", **asked})
    assert (response.status_code, response.headers["access-control-allow-headers"]) == (200, "x-token")


async def test_a_broken_payload_ends_the_session(rig):
    poller = await rig.polling(3)
    assert (await poller.post('99:42["a"]')).status_code == 400
    with pytest.raises(httpx.HTTPStatusError):
        await poller.poll()
