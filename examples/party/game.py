from typing import Annotated

from rumpus import Game, Lobby, Meta, Player, Refused, Room, Struct, action

WORDS = ["anchor", "balloon", "cactus", "dragon", "guitar", "igloo", "ladder", "octopus", "rocket", "umbrella"]
MOST_POINTS = 5000

Coordinate = Annotated[int, Meta(ge=0, le=1000)]
Stroke = Annotated[list[tuple[Coordinate, Coordinate]], Meta(min_length=1, max_length=200)]


class Easel(Struct):
    artist: int
    strokes: list[Stroke]
    scores: dict[int, int]
    answer: str | None


class Missed(Struct):
    name: str
    guess: str


class Party(Game):
    """One draws, the rest guess, and a shared screen shows the picture."""

    lobby = Lobby(seats=8, min_players=2)
    waiting: list[int] = []
    artist: int = 0
    word: str = ""
    strokes: list[Stroke] = []
    scores: dict[int, int] = {}

    def on_start(self, room: Room) -> None:
        self.waiting = [player.id for player in room.players]
        self.scores = dict.fromkeys(self.waiting, 0)
        self.next_round(room)

    def next_round(self, room: Room) -> None:
        if not self.waiting:
            room.finish(scores=self.scores)
            return
        self.artist, self.strokes = self.waiting.pop(0), []
        self.word = room.random.choice([word for word in WORDS if word != self.word])
        room.enter("drawing", 60, then=self.reveal)

    @action(phase="drawing")
    def draw(self, room: Room, player: Player, stroke: Stroke) -> None:
        if player.id != self.artist:
            raise Refused("not_the_artist")
        if sum(map(len, self.strokes)) + len(stroke) > MOST_POINTS:
            raise Refused("out_of_ink")
        self.strokes.append(stroke)

    @action(phase="drawing")
    def guess(self, room: Room, player: Player, word: Annotated[str, Meta(max_length=40)]) -> bool:
        if player.id == self.artist:
            raise Refused("artists_do_not_guess")
        if word.strip().casefold() != self.word:
            room.emit(Missed(player.name, word))
            return False
        self.scores[player.id] += 2
        self.scores[self.artist] += 1
        self.reveal(room)
        return True

    @action(phase="drawing", by="host")
    def skip(self, room: Room, player: Player) -> None:
        self.reveal(room)

    def reveal(self, room: Room) -> None:
        room.enter("reveal", 4, then=self.next_round)

    def on_leave(self, room: Room, player: Player) -> None:
        self.waiting = [other for other in self.waiting if other != player.id]
        if room.phase == "drawing" and player.id == self.artist:
            self.reveal(room)

    def view(self, room: Room) -> Easel:
        return Easel(self.artist, self.strokes, self.scores, None if room.phase == "drawing" else self.word)

    def private_view(self, room: Room, player: Player) -> str | None:
        return self.word if player.id == self.artist else None
