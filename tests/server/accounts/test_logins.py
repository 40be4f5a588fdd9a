import asyncio

from tests.store.databases import age


async def test_guesses_count_across_processes_even_when_sent_at_once(make_site, db, other_db):
    sites = [make_site(one, guesses_per_login=3) for one in (db, other_db)]
    await sites[0].member("Ann")
    answers = await asyncio.gather(*(site.log_in("ANN", "wrong") for site in sites * 4))
    assert sorted(answer.status_code for answer in answers) == [401] * 3 + [429] * 5
    refused = await sites[0].log_in("Ann", "secret")
    assert 0 < int(refused.headers["retry-after"]) <= 60
    assert "wrong passwords for this login (the limit is 3)" in refused.json()["message"]
    assert (await sites[0].log_in("Ann", "secret", "192.0.2.1")).status_code == 200
    await age(db, "attempts", 60)
    assert [(await sites[1].log_in("Ann", "secret")).status_code for _ in range(4)] == [200] * 4


async def test_strangers_cannot_lock_the_owner_out(make_site, db):
    site = make_site(db, guesses_from_strangers=2)
    await site.member("Ann", "192.0.2.1")
    assert [(await site.log_in("Ann", "wrong", f"198.51.100.{n}")).status_code for n in range(3)] == [401, 401, 429]
    assert (await site.log_in("Ann", "secret", "192.0.2.1")).status_code == 200
    await age(db, "attempts", 3600)
    assert (await site.log_in("Ann", "secret", "192.0.2.2")).status_code == 200


async def test_an_address_is_limited_over_all_logins_and_loopback_is_not(make_site, db):
    site = make_site(db, guesses_per_address=2, registrations_per_address=2)
    for prefix, last in [("2001:db8::", 429), ("::ffff:127.0.0.", None)]:
        guesses = [await site.log_in(f"user {n}", "wrong", f"{prefix}{n}") for n in range(3)]
        assert [answer.status_code for answer in guesses] == [401, 401, last or 401]
        guest = {"login": "Guest", "isGuest": True}
        guests = [await site.browser(f"{prefix}{n}").put("/api/user", json=guest) for n in range(3)]
        assert [answer.status_code for answer in guests] == [200, 200, last or 200]


async def test_guessing_the_old_password_is_throttled(make_site, db):
    ann = await make_site(db, guesses_per_login=1).member("Ann")
    guess = {"password": "taken over", "old_password": "wrong"}
    assert [(await ann.post("/api/user", json=guess)).status_code for _ in range(2)] == [401, 429]
