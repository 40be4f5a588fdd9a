BODIES = [
    b"",
    b"null",
    b"[]",
    b"{",
    b"\xff\xfe",
    b'{"login": "\xff", "password": "secret"}',
    b'{"login": 5, "password": ["secret"]}',
    b'{"login": "\\ud800", "password": "\\ud800secret"}',
    b'{"login": "a\\u0000", "password": 1e999}',
    b'{"login": "a\\u0000", "password": "secret"}',
    b'{"login": "Bob"}',
    b'{"login": "Bob", "password": "%s"}' % (b"x" * 2000),
    b'{"extra": ' + b"[" * 100_000,
]
PART = b'--b\r\nContent-Disposition: form-data; name="userpic"%s\r\n\r\nxx\r\n--b--\r\n'


def refusal(answer):
    assert answer.json().keys() == {"status", "message"}
    assert answer.json()["status"] == answer.status_code
    return answer.status_code


async def test_bad_bodies_get_400(site):
    ann = await site.member("Ann")
    for method, path in [("PUT", "/api/user"), ("PUT", "/api/session"), ("POST", "/api/user")]:
        for body in BODIES:
            assert refusal(await ann.request(method, path, content=body)) == 400, (method, path, body[:60])


async def test_bad_forms_get_400(site):
    ann = await site.member("Ann")
    charsets = ("nonsense", "hex", "idna", "utf-16", "undefined", "a\0")
    for parameters in ("", "; boundary=", "; boundary=b", *(f"; boundary=b; charset={name}" for name in charsets)):
        for body in (
            b"",
            b"junk",
            b"--b\r\n\r\n",
            PART % b"",
            PART % b'; filename="\xff"',
            (PART % b"; filename=a")[:-9],
        ):
            answer = await ann.post(
                "/api/user", content=body, headers={"content-type": f"multipart/form-data{parameters}"}
            )
            assert refusal(answer) == 400


async def test_bad_paths_and_queries_are_refused(site):
    ann = await site.member("Ann")
    for text in ("0", "-1", "1.0", "x", "%00", "%ED%A0%80", "²", "١", str(2**63), "9" * 5000):
        for tail in ("", "/history", "/userpic/a.png"):
            assert refusal(await ann.get(f"/api/user/{text}{tail}")) == 404
        assert refusal(await ann.delete(f"/api/user/{text}")) == 403
        for query in ("leaderboards/chess?limit", "leaderboards/chess?around", f"user/{ann.id}/history?before"):
            assert refusal(await ann.get(f"/api/{query}={text}")) == 400
        assert (await ann.get(f"/api/leaderboards/{text}")).status_code == (404 if text == "%00" else 200)
    headers = [(b"cookie", b'rumpus_session="\xff\\000;;='), (b"authorization", b"Bearer \xff")]
    assert refusal(await site.browser().get("/api/session", headers=headers)) == 401


async def test_bodies_are_limited_whether_or_not_their_length_is_declared(site):
    ann = await site.member("Ann")

    async def endless(start):
        yield start
        while True:
            yield b" " * 65536

    form = {"content-type": "multipart/form-data; boundary=b"}
    for answer in (
        await ann.put("/api/session", content=b" " * (256 * 1024 + 1)),
        await ann.put("/api/user", content=endless(b"{")),
        await ann.post("/api/user", files={"userpic": bytes(5 * 1024 * 1024 + 1)}),
        await ann.post("/api/user", content=endless((PART % b"; filename=a")[:-9]), headers=form),
    ):
        assert refusal(answer) == 413
