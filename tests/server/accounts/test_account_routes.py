import asyncio

from rumpus.wire.connection import Handshake
from tests.store.databases import age, dump, race


async def test_register_log_out_and_log_in(site):
    ann = site.browser()
    answer = await ann.put("/api/user/", json={"login": " Änn ", "password": "pässword", "extra": 1})
    assert {"HttpOnly", "SameSite=lax"} <= set(answer.headers["set-cookie"].split("; "))
    account, token = answer.json()["id"], answer.json()["token"]
    assert (await ann.get("/api/session/")).json() == {"id": account}
    user = {"id": account, "login": "Änn", "score": 0, "userpic_path": None, "is_guest": False}
    assert (await site.browser().get(f"/api/user/{account}")).json() == user
    for _ in range(2):
        assert (await ann.delete("/api/session")).json() == {}
    assert not ann.cookies
    refused = await ann.get("/api/session", headers={"authorization": f"Bearer {token}"})
    assert (refused.status_code, refused.json()) == (401, {"status": 401, "message": "Log in first"})
    assert (await site.log_in("änn", "wrong")).status_code == (await site.log_in("nobody", "wrong")).status_code == 401
    assert (await site.log_in("a\u0308NN", "pa\u0308ssword")).json()["id"] == account


async def test_one_of_several_who_want_a_login_gets_it(site):
    tries = [site.browser().put("/api/user", json={"login": name, "password": "secret"}) for name in ("Ann", "ANN")]
    assert sorted(answer.status_code for answer in await asyncio.gather(*tries)) == [200, 403]


async def test_no_token_password_or_address_is_stored(site, db):
    ann = await site.member("Ann", "192.0.2.1")
    stored = await dump(db)
    assert "$argon2id$" in stored
    assert not any(secret in stored for secret in (ann.token, "secret", "192.0.2.1"))


async def test_a_connection_is_identified_by_token_or_cookie_until_the_session_is_old(site, db):
    ann = await site.member("Ann")
    proofs = [
        Handshake("", {"token": ann.token}, {}, {}),
        Handshake("", {}, {"authorization": f"bearer {ann.token}"}, {}),
        Handshake("", {"token": "\0\ud800"}, {"authorization": "Basic abc"}, dict(ann.cookies)),
    ]
    assert await site.service.identify(Handshake("", {}, {"cookie": f"rumpus_session={ann.token}"}, {})) is None
    for proof in proofs:
        await age(db, "sessions", 89 * 86400)
        assert (await site.service.identify(proof)).id == ann.id
    await age(db, "sessions", 91 * 86400)
    assert await site.service.identify(proofs[0]) is None


async def test_a_guest_gets_a_suffix_and_keeps_the_account_by_setting_a_password(site):
    await site.member("x" * 32)
    guest = await site.member("X" * 32, isGuest=True)
    user = await site.service.user(guest.id)
    assert (user.is_guest, len(user.login), user.login[:30]) == (True, 32, "X" * 29 + "-")
    assert (await site.log_in(user.login, "secret")).status_code == 401
    assert (await guest.post("/api/user", json={"password": "my own"})).json()["is_guest"] is False
    assert (await site.log_in(user.login, "my own")).json()["id"] == guest.id


async def test_a_new_password_needs_the_old_one_and_ends_other_sessions(site):
    ann = await site.member("Ann")
    elsewhere = {"authorization": "Bearer " + (await site.log_in("Ann", "secret")).json()["token"]}
    assert (await site.browser().get("/api/session", headers=elsewhere)).status_code == 200
    for body, status in [
        ({"password": "better"}, 400),
        ({"password": "short", "old_password": "secret"}, 400),
        ({"password": "better", "old_password": "wrong"}, 401),
        ({"password": "better", "old_password": "secret"}, 200),
    ]:
        assert (await ann.post("/api/user", json=body)).status_code == status
    assert (await site.browser().get("/api/session", headers=elsewhere)).status_code == 401
    assert (await ann.get("/api/session")).status_code == 200
    assert [(await site.log_in("Ann", word)).status_code for word in ("secret", "better")] == [401, 200]


async def test_a_foreign_origin_can_neither_use_nor_change_the_cookie(site):
    ann, foreign = await site.member("Ann"), {"origin": "http://elsewhere.test"}
    assert (await ann.get("/api/session", headers=foreign)).status_code == 401
    assert (await ann.delete(f"/api/user/{ann.id}", headers=foreign)).status_code == 401
    form = {"login": "Eve", "password": "secret"}
    answers = [await ann.put(path, json=form, headers=foreign) for path in ("/api/user", "/api/session")]
    foreign["authorization"] = "Bearer " + answers[0].json()["token"]
    answers.append(await ann.delete(f"/api/user/{answers[0].json()['id']}", headers=foreign))
    answers.append(await ann.delete("/api/session", headers=foreign))
    assert [(answer.status_code, answer.headers.get("set-cookie")) for answer in answers] == [(200, None)] * 4
    assert (await ann.get("/api/session")).json() == {"id": ann.id}


async def test_trusted_origins_get_the_cookie_and_over_tls_it_is_secure(site):
    guest = {"login": "Guest", "isGuest": True}
    for origin, secure in [("http://rumpus.test", False), ("https://listed.test", True)]:
        answer = await site.browser().put("/api/user", json=guest, headers={"origin": origin})
        assert ("Secure" in answer.headers["set-cookie"].split("; ")) == secure


async def test_only_the_owner_reads_counters_and_deletes_an_account(site):
    bob, ann = await site.member("Bob"), await site.member("Ann")
    path = f"/api/user/{ann.id}"
    await site.service.change_counter("key", ann.id, "chips", 5)
    for browser, status in [(site.browser(), 401), (bob, 403)]:
        assert (await browser.get(f"{path}/counters")).status_code == (await browser.delete(path)).status_code == status
    assert (await ann.get(f"{path}/counters")).json() == {"chips": 5}
    assert (await ann.delete(path)).status_code == 200
    assert (await bob.get(path)).status_code == (await bob.get(f"{path}/history")).status_code == 404
    assert await site.service.identify(Handshake("", {"token": ann.token}, {}, {})) is None
    assert (await site.member("Ann")).id > ann.id


async def test_results_show_in_scores_histories_and_leaderboards(site):
    ids = [(await site.member(f"guest {n}", isGuest=True)).id for n in range(12)]
    for n in range(3):
        await site.service.record(f"{n}", race(ids[5], ids[n], details={"hidden": n}))

    async def get(path):
        return (await site.browser().get(path)).json()

    top = await get("/api/user/top10/")
    assert (len(top), top[0]["id"], top[0]["score"]) == (10, ids[5], 30)
    newest = await get(f"/api/user/{ids[5]}/history?limit=2")
    older = await get(f"/api/user/{ids[5]}/history?before={newest[-1]['id']}")
    assert [result["placings"][1]["account"] for result in newest + older] == ids[2::-1]
    assert set(older[0]) == {"id", "game", "ended_at", "rated", "placings"}
    mu, sigma = await site.service.rating(ids[5], "chess")
    best = {"rank": 1, "id": ids[5], "login": "guest 5", "rating": round(mu - 3 * sigma, 2), "games": 3}
    assert await get("/api/leaderboards/chess?limit=1") == [best]
    assert [(row["rank"], row["id"]) for row in await get(f"/api/leaderboards/chess?around={ids[0]}&limit=1")] == [
        (4, ids[0])
    ]
    assert (await get(f"/api/leaderboards/chess?around={ids[9]}"))["status"] == 404
    assert await site.service.rating(ids[9], "chess") == (25, 25 / 3)


async def test_an_external_user_is_found_again_and_takes_nobodys_login(site):
    ann = await site.member("Ann")
    first, again = await asyncio.gather(*(site.service.external("steam:1\0", "Ann") for _ in range(2)))
    assert first == again
    assert first.id != ann.id
    renamed = await site.service.external("steam:1\0", "<b>Annie\0")
    assert (renamed.id, renamed.login) == (first.id, "bAnnie")
    assert (await site.log_in("Ann", "secret")).json()["id"] == ann.id


async def test_an_outage_is_a_503(site, db):
    await db.close()
    assert (await site.browser().get("/api/user/top10")).json()["status"] == 503
