"""Everything that an operator can set.

A field here, or in a Struct nested here, is a flag, a RUMPUS_ variable and a key of the TOML file with no further code.
After a change, `python -m tests.server.reference` rewrites the tables in docs/settings.md.
"""

from pathlib import Path

from msgspec import Struct, field

from rumpus.cluster.settings import ClusterSettings
from rumpus.protocols.match.settings import GameServerSettings, MatchSettings
from rumpus.runtime.durability import Durability
from rumpus.runtime.limits import Limits
from rumpus.server.accounts import AccountSettings
from rumpus.server.admin.settings import AdminSettings, MetricsSettings
from rumpus.server.logs import LogSettings
from rumpus.server.tls import TlsSettings
from rumpus.wire import WireSettings


class Settings(Struct, frozen=True, kw_only=True):
    games: tuple[str, ...] = ()
    """What to serve: installed names, files or `module:Class`. With none, `game.py` or else all installed games."""
    host: str = "127.0.0.1"
    """The address to listen on."""
    port: int = 8000
    """The port to listen on. 0 takes any free one."""
    data: Path = Path("rumpus-data")
    """The folder for the database and the journal."""
    database: str | None = None
    """A `postgresql://` URL, in place of SQLite in the data folder."""
    workers: int = 1
    """How many processes serve the port. Give each a core."""
    redis: str | None = None
    """A `redis://` URL. Servers that have the same one, and the same PostgreSQL database, are one cluster."""
    static: Path | None = None
    """A folder of pages to serve in place of ours."""
    app: str | None = None
    """Your own ASGI application, as `module:name`, to serve on the same port."""
    login: str | None = None
    """Your own login hook, as `module:name`, in place of our accounts."""
    options: dict[str, dict[str, object]] = {}
    """Each game's default options."""
    check_state: bool = False
    """Compare each room's state with its restored copy after every input. Slow, and meant for development."""
    tls: TlsSettings = field(default_factory=TlsSettings)
    admin: AdminSettings = field(default_factory=AdminSettings)
    metrics: MetricsSettings = field(default_factory=MetricsSettings)
    log: LogSettings = field(default_factory=LogSettings)
    limits: Limits = field(default_factory=Limits)
    durability: Durability = field(default_factory=Durability)
    cluster: ClusterSettings = field(default_factory=ClusterSettings)
    wire: WireSettings = field(default_factory=WireSettings)
    accounts: AccountSettings = field(default_factory=AccountSettings)
    match: MatchSettings = field(default_factory=MatchSettings)
    game_server: GameServerSettings = field(default_factory=GameServerSettings)

    def __post_init__(self) -> None:
        if self.workers < 1:
            raise ValueError(f"workers must be at least 1, not {self.workers}")
