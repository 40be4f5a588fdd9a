"""An outside game server, in the standard library alone. Its game: the highest number wins.

    export RUMPUS_GAME_SERVER_KEY=...    # a long random secret
    rumpus serve --game-server-port 8002 &
    python server.py --rumpus 127.0.0.1:8002 --port 9000

It registers on Rumpus's game server port. A player connects to the `server` of their `match_start`, sends a line with
their key and a line with a number, and reads `won` or `lost`. Whoever has not played within a minute loses.
"""

import argparse
import asyncio
import json
import os
import sys
from dataclasses import dataclass, field
from typing import Any

END_OF_MESSAGE = b"\\n"
TURN_SECONDS = 60


@dataclass
class Match:
    id: int
    teams: dict[str, str]
    """The team of each player's key."""
    awaited: set[str]
    """The keys of those who have yet to play."""
    numbers: dict[str, int] = field(default_factory=dict)
    winners: set[str] = field(default_factory=set)
    over: asyncio.Event = field(default_factory=asyncio.Event)


class GameServer:
    def __init__(self, rumpus: asyncio.StreamWriter) -> None:
        self.rumpus = rumpus
        self.matches: dict[int, Match] = {}
        self.unused_keys: dict[str, Match] = {}

    def send(self, event: str, **data: object) -> None:
        self.rumpus.write(json.dumps({"type": event, "data": json.dumps(data)}).encode())

    def on_event(self, event: str, data: dict[str, Any]) -> None:
        match = self.matches.get(data.get("matchId", 0))
        if event == "registered":
            print("Registered.", flush=True)
        elif event == "match_error" and data["event"] == "connection":
            raise SystemExit(data["message"])
        elif event == "match_error":
            print(data["message"], file=sys.stderr)
        elif event == "create_match":
            teams = {player["key"]: team["id"] for team in data["teams"] for player in team["players"]}
            match = self.matches[data["matchId"]] = Match(data["matchId"], teams, set(teams))
            self.unused_keys.update(dict.fromkeys(teams, match))
            self.send("match_created", matchId=match.id)
            asyncio.get_running_loop().call_later(TURN_SECONDS, self.finish, match)
        elif event == "remove_user" and match:
            self.unused_keys.pop(data["userKey"], None)
            self.stop_awaiting(match, data["userKey"])
        elif event == "delete_match" and match:
            self.forget(match)

    async def on_player(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        key, match = "", None
        try:
            async with asyncio.timeout(TURN_SECONDS):
                key = (await reader.readline()).decode().strip()
                if match := self.unused_keys.pop(key, None):
                    match.numbers[key] = int(await reader.readline())
        except (OSError, ValueError):
            if match:
                self.send("player_leaved", matchId=match.id, key=key)
        if match:
            self.stop_awaiting(match, key)
            await match.over.wait()
            writer.write(b"won\n" if match.teams[key] in match.winners else b"lost\n")
        else:
            writer.write(b"unknown key\n")
        writer.close()

    def stop_awaiting(self, match: Match, key: str) -> None:
        match.awaited.discard(key)
        if not match.awaited:
            self.finish(match)

    def finish(self, match: Match) -> None:
        if match.over.is_set():
            return
        best = max(match.numbers.values(), default=None)
        match.winners = {match.teams[key] for key, number in match.numbers.items() if number == best}
        ranks = {team: 1 if team in match.winners else 2 for team in match.teams.values()}
        self.send("match_end", matchId=match.id, ranks=ranks)
        self.forget(match)

    def forget(self, match: Match) -> None:
        del self.matches[match.id]
        for key in match.teams:
            self.unused_keys.pop(key, None)
        match.over.set()


async def main() -> None:
    parser = argparse.ArgumentParser(description="An example of an outside game server for Rumpus.")
    parser.add_argument("--rumpus", default="127.0.0.1:8002", help="the host and game server port of Rumpus")
    parser.add_argument("--host", default="127.0.0.1", help="the address on which players connect")
    parser.add_argument("--port", type=int, default=9000)
    settings = parser.parse_args()
    if not (key := os.environ.get("RUMPUS_GAME_SERVER_KEY")):
        parser.error("set RUMPUS_GAME_SERVER_KEY to the key that Rumpus has")

    host, _, port = settings.rumpus.rpartition(":")
    reader, writer = await asyncio.open_connection(host, port)
    server = GameServer(writer)
    listener = await asyncio.start_server(server.on_player, settings.host, settings.port)
    address = f"{settings.host}:{listener.sockets[0].getsockname()[1]}"
    server.send("connection", key=key, address=address, types=["highest"], confirm=True)
    try:
        while True:
            message = json.loads((await reader.readuntil(END_OF_MESSAGE)).removesuffix(END_OF_MESSAGE))
            server.on_event(message["type"], json.loads(message["data"]))
    except asyncio.IncompleteReadError:
        raise SystemExit("Rumpus closed the connection.") from None


if __name__ == "__main__":
    asyncio.run(main())
