from hypothesis import given
from hypothesis import strategies as st

from rumpus.cluster.sealing import Correspondence

SECRET = bytes(32)


def pair():
    return Correspondence(SECRET, "a", "b"), Correspondence(SECRET, "b", "a")


@given(st.lists(st.sampled_from(["arrives", "lost", "twice", "late", "receipt", "again"]), max_size=40))
def test_every_batch_arrives_once_and_in_order_whatever_the_medium_does(fates):
    (sender, receiver), late, arrived = pair(), [], []
    for number, fate in enumerate(fates):
        packet = sender.send(b"%d" % number)
        packets = {"lost": [], "late": [], "twice": [packet, *late, packet], "again": sender.again()}.get(
            fate, [packet]
        )
        late += [packet] * (fate == "late")
        arrived += map(receiver.receive, packets)
        if fate == "receipt":
            sender.receive(receiver.receipt())
    arrived += map(receiver.receive, sender.again())
    sender.receive(receiver.receipt())
    assert list(filter(None, arrived)) == [b"%d" % number for number in range(len(fates))]
    assert sender.settled and sender.unsent == 0


def test_a_packet_hides_its_batch_and_opens_only_unchanged_for_its_receiver():
    sender, receiver = pair()
    packet = sender.send(b"the ace of spades")
    assert b"ace" not in packet
    others = [sender, Correspondence(SECRET, "c", "a"), Correspondence(bytes([1] * 32), "b", "a")]
    assert [other.receive(packet) for other in others] == [None] * 3
    assert [receiver.receive(bad) for bad in (packet[:-1], packet + b"!", b"")] == [None] * 3
    assert receiver.receive(packet) == b"the ace of spades"
