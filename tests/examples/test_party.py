import pytest

from examples.party.game import Missed, Party
from rumpus import Refused
from rumpus.engine.inputs import Start
from rumpus.testing import Table


@pytest.fixture
def party():
    table = Table(Party)
    screen, ann, bo = table.join(spectate=True), table.join("Ann"), table.join("Bo")
    table.step(Start(screen.id))
    return table, screen, ann, bo


def test_only_the_artist_sees_the_word_until_it_is_guessed(party):
    table, screen, ann, bo = party
    word = table.private_view(ann)
    assert (table.private_view(bo), table.private_view(screen), table.view().answer) == (None, None, None)
    assert table.act(bo, "guess", word="nothing") is False
    assert table.events[-1].data == Missed("Bo", "nothing")
    assert table.act(bo, "guess", word=f" {word.upper()} ") is True
    assert (table.room.phase, table.view().answer, table.view().scores) == ("reveal", word, {ann.id: 1, bo.id: 2})


def test_phases_end_at_their_deadlines_and_everyone_draws_once(party):
    table, _, ann, bo = party
    assert table.room.deadline == 60
    table.act(ann, "draw", stroke=[[1, 2], [3, 4]])
    table.advance(61)
    with pytest.raises(Refused, match="wrong_phase"):
        table.act(ann, "draw", stroke=[[1, 2]])
    table.advance(4)
    assert (table.view().artist, table.view().strokes) == (bo.id, [])
    table.act(ann, "guess", word=table.private_view(bo))
    table.advance(5)
    assert table.winners == ["Ann"]


def test_the_screen_hosts_but_does_not_play(party):
    table, screen, ann, _ = party
    with pytest.raises(Refused, match="not_seated"):
        table.act(screen, "guess", word="anchor")
    with pytest.raises(Refused, match="not_host"):
        table.act(ann, "skip")
    table.act(screen, "skip")
    assert table.room.phase == "reveal"
