import pytest

from rumpus import Refused
from rumpus.protocols import guesses
from rumpus.wire.trust import subscriber


def test_guesses_that_overshoot_the_limit_are_paid_off_minute_by_minute(monkeypatch):
    now = 0
    monkeypatch.setattr(guesses.time, "monotonic", lambda: now)
    counted = guesses.Guesses(30)
    for _ in range(100):
        counted.count("192.0.2.1")
    now = 179
    with pytest.raises(Refused, match="too_many_guesses"):
        counted.check("192.0.2.1")
    now = 180
    counted.check("192.0.2.1")


@pytest.mark.parametrize(
    ("address", "counted"),
    [
        ("192.0.2.1", "192.0.2.1"),
        ("::ffff:192.0.2.1", "192.0.2.1"),
        ("2001:db8:1:2:3:4:5:6", "2001:db8:1:2::"),
        ("127.0.0.2", None),
        ("::1", None),
    ],
)
def test_limits_count_an_ipv6_network_as_one_address_and_exempt_loopback(address, counted):
    assert subscriber(address) == counted
