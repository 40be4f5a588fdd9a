import asyncio

import httpx
from click.testing import CliRunner

from rumpus.cli import main


async def secret(name, data):
    return await asyncio.to_thread(CliRunner().invoke, main, ["secret", name, "--data", str(data)])


async def test_it_prints_what_the_running_server_takes(serve, tmp_path):
    server = await serve("relay")
    admin, metrics, webhook = [
        (await secret(name, tmp_path / "data")).output.strip() for name in ("admin", "Metrics", "webhook")
    ]
    assert webhook == await server.accounts.webhook_secret()
    async with httpx.AsyncClient(base_url=server.url) as http:
        answers = [
            (await http.get(path, headers={"Authorization": f"Bearer {token}"})).status_code
            for path in ("/admin/api/status", "/metrics")
            for token in (admin, metrics)
        ]
    assert answers == [200, 401, 401, 200]


async def test_it_makes_no_database_in_the_wrong_folder(tmp_path):
    result = await secret("admin", tmp_path)
    assert (result.exit_code, list(tmp_path.iterdir())) == (1, [])
    assert "give the same --data" in result.output
