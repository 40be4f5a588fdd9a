import contextlib
import sqlite3

import pytest

from rumpus.store.database import StoreError
from rumpus.store.folder import journal_path


async def test_a_second_server_is_refused_until_the_first_is_gone(launch, serve):
    first = await launch("relay")
    with pytest.raises(StoreError, match="Another Rumpus server is using the data folder"):
        await serve("relay")
    await first.kill()
    assert (await serve("relay")).rooms.offered == ["relay"]


@pytest.mark.parametrize(("content", "message"), [(None, "A newer release"), (b"not SQLite" * 100, "Cannot open")])
async def test_a_journal_that_is_not_ours_is_refused_and_untouched(serve, tmp_path, content, message):
    (folder := tmp_path / "data").mkdir()
    path = journal_path(folder)
    if content is None:
        with contextlib.closing(sqlite3.connect(path)) as link:
            link.executescript("PRAGMA journal_mode = WAL; PRAGMA user_version = 1000")
    else:
        path.write_bytes(content)
    before = path.read_bytes()
    with pytest.raises(StoreError, match=message):
        await serve("relay")
    assert path.read_bytes() == before
    assert not (folder / "rumpus.db").exists()


async def test_only_the_owner_can_read_the_journal(serve, tmp_path):
    await serve("relay")
    assert {path.stat().st_mode & 0o777 for path in (tmp_path / "data").glob("journal-*")} == {0o600}
