import pytest

from rumpus.wire import WireSettings
from rumpus.wire.trust import Trust

PROXY, STRANGER = "10.0.0.1", "198.51.100.7"


def handshake(peer, **headers):
    headers = {"host": "game.test", "cookie": "user=ann", **headers}
    pairs = [(name.replace("_", "-").encode(), value.encode()) for name, value in headers.items()]
    scope = {"client": (peer, 1), "scheme": "http", "query_string": b"", "headers": pairs}
    return Trust(WireSettings(origins=("https://Friend.test/",), proxies=("10.0.0.0/8",))).of_scope(scope)


@pytest.mark.parametrize(
    ("peer", "headers", "counts"),
    [
        (STRANGER, {}, True),
        (STRANGER, {"origin": "http://game.test"}, True),
        (STRANGER, {"origin": "http://game.test", "host": "Game.test:80"}, True),
        (STRANGER, {"origin": "https://friend.test"}, True),
        (STRANGER, {"origin": "http://friend.test"}, False),
        (STRANGER, {"origin": "http://game.test:81"}, False),
        (STRANGER, {"origin": "http://game.test.evil.test"}, False),
        (STRANGER, {"origin": "null"}, False),
        (STRANGER, {"origin": ""}, False),
        (STRANGER, {"origin": "https://game.test", "x_forwarded_proto": "https"}, False),
        (STRANGER, {"origin": "http://evil.test", "x_forwarded_host": "evil.test"}, False),
        (PROXY, {"origin": "https://game.test"}, True),
        (PROXY, {"origin": "https://game.test", "x_forwarded_proto": "wss"}, True),
        (PROXY, {"origin": "https://front.test", "x_forwarded_host": "front.test"}, True),
        (PROXY, {"origin": "http://game.test", "x_forwarded_proto": "https"}, False),
        (PROXY, {"origin": "https://evil.test"}, False),
    ],
)
def test_when_a_cookie_counts(peer, headers, counts):
    assert handshake(peer, **headers).cookies == ({"user": "ann"} if counts else {})


@pytest.mark.parametrize(
    ("peer", "forwarded", "address"),
    [
        (STRANGER, "127.0.0.1", STRANGER),
        (PROXY, "", PROXY),
        (PROXY, "nonsense", PROXY),
        (PROXY, "127.0.0.1, 192.0.2.1, 10.0.0.2", "192.0.2.1"),
        (f"::ffff:{PROXY}", "192.0.2.1:4711", "192.0.2.1"),
        (PROXY, "[2001:DB8::1]:4711", "2001:db8::1"),
    ],
)
def test_whose_address_it_is(peer, forwarded, address):
    assert handshake(peer, x_forwarded_for=forwarded).address == address


def test_headers_read_as_a_mapping():
    assert dict(handshake(PROXY, x_empty="").headers) == {"host": "game.test", "cookie": "user=ann", "x-empty": ""}
