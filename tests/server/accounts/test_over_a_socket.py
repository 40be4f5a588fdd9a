import io

import httpx
import pytest
from PIL import Image

from rumpus.wire import WireSettings

LISTED = "http://listed.test"
ANN = {"login": "Ann", "password": "secret"}


@pytest.fixture
async def browser(serve):
    server = await serve("relay", wire=WireSettings(origins=(LISTED.upper() + "/",)))
    async with httpx.AsyncClient(base_url=server.url, trust_env=False) as client:
        yield client


@pytest.mark.parametrize("slash", ["", "/"])
async def test_an_account_from_registering_to_deleting(browser, slash):
    async def ask(method, path, status=200, **request):
        answer = await browser.request(method, f"/api/{path}{slash}", **request)
        assert answer.status_code == status, answer.text
        assert status == 200 or (answer.json()["status"] == status and answer.json()["message"])
        return answer

    await ask("GET", "session", 401)
    await ask("DELETE", "session")
    for bad in ({"password": "short"}, {"login": "<b>"}, {"login": ""}):
        await ask("PUT", "user", 400, json=ANN | bad)
    made = await ask("PUT", "user", json=ANN | {"extra": 1})
    ann = made.json()["id"]
    assert {"httponly", "samesite=lax"} <= set(made.headers["set-cookie"].lower().split("; "))
    assert (await ask("GET", "session")).json() == {"id": ann}
    await ask("PUT", "user", 403, json=ANN)
    user = (await ask("GET", f"user/{ann}")).json()
    assert user.items() >= {"id": ann, "login": "Ann", "score": 0, "userpic_path": None}.items()
    assert (await ask("GET", "user/top10")).json() == [user]
    await ask("GET", f"user/{ann + 1}", 404)

    Image.new("RGB", (8, 8)).save(picture := io.BytesIO(), "JPEG")
    path = (await ask("POST", "user", files={"userpic": picture.getvalue()})).json()["userpic_path"]
    assert (await browser.get(path)).content.startswith(b"\x89PNG")
    await ask("POST", "user", 400, files={"userpic": b"text"})
    await ask("POST", "user", json={"password": "changed", "old_password": "secret"})

    await ask("DELETE", "session")
    await ask("POST", "user", 401, json={"password": "another", "old_password": "changed"})
    await ask("DELETE", f"user/{ann}", 401)
    guest = (await ask("PUT", "user", json=ANN | {"isGuest": True})).json()["id"]
    assert (await ask("GET", f"user/{guest}")).json()["login"].startswith("Ann-")
    await ask("DELETE", f"user/{ann}", 403)
    await ask("PUT", "session", 400, json={"login": "Ann"})
    await ask("PUT", "session", 401, json=ANN)
    assert (await ask("PUT", "session", json=ANN | {"password": "changed"})).json()["id"] == ann
    await ask("DELETE", f"user/{ann}")
    await ask("GET", f"user/{ann}", 404)


async def test_a_listed_origin_may_call_with_the_cookie(browser):
    asking = {
        "origin": LISTED,
        "access-control-request-method": "DELETE",
        "access-control-request-headers": "content-type",
    }
    for path in ("/api/user", "/api/session/", "/api/user/1"):
        allowed = await browser.options(path, headers=asking)
        assert allowed.is_success
        assert "DELETE" in allowed.headers["access-control-allow-methods"]
        assert allowed.headers["access-control-allow-headers"] == "content-type"
    refused = await browser.get("/api/session", headers={"origin": LISTED})
    await browser.put("/api/user", json=ANN, headers={"origin": LISTED})
    known = await browser.get("/api/session", headers={"origin": LISTED})
    assert (refused.status_code, known.status_code) == (401, 200)
    for answer in (allowed, refused, known):
        assert answer.headers["access-control-allow-origin"] == LISTED
        assert answer.headers["access-control-allow-credentials"] == "true"
        assert answer.headers["vary"] == "Origin"


@pytest.mark.parametrize("origin", ["https://other.test", "null", LISTED + ".other.test"])
async def test_any_other_origin_gets_no_permission_and_no_use_of_the_cookie(browser, origin):
    await browser.put("/api/user", json=ANN)
    preflight = await browser.options("/api/user", headers={"origin": origin, "access-control-request-method": "PUT"})
    session = await browser.get("/api/session", headers={"origin": origin})
    assert session.status_code == 401
    assert not [name for name in (*preflight.headers, *session.headers) if name.startswith("access-control")]
