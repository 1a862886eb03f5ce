import asyncio
import socket

import pytest

from remit_core.errors import Failed, Rejected, TooLong
from tests.router.servers import RESET, AnthropicServer, OpenAIServer, Plain
from tests.router.talk import ask

KEY = "sk-test-0123456789abcdefghij"
WITH_KEY = 'api_key_env = "MAIN_KEY"'


@pytest.fixture(autouse=True)
def _key(_no_inherited_keys, monkeypatch):
    monkeypatch.setenv("MAIN_KEY", KEY)


def error(status, message, headers=None, **fields):
    return Plain(status, {"error": {"message": message, **fields}}, headers or {})


async def failure(router, **setup):
    with pytest.raises(Failed) as raised:
        await ask(router, **setup)
    message = str(raised.value)
    assert KEY[:12] not in message
    assert "\n" not in message
    assert len(message) < 600
    return message


HTML = {"content-type": "text/html"}
FINAL = {
    "wrong key": (error(401, f"Incorrect API key: {KEY}"), "Set MAIN_KEY to a valid key"),
    "wrong key as 400": (error(400, "API key not valid."), "refused the key in MAIN_KEY"),
    "forbidden": (error(403, f"{KEY[:14]}*** may not"), "denied access ([key] may not)"),
    "no credit": (error(402, "Pay up"), "no credit"),
    "no credit as 429": (error(429, "Quota", code="insufficient_quota"), "no credit"),
    "no credit as 400": (error(400, "Your credit balance is too low"), "no credit"),
    "long wait": (error(429, "Slow", {"retry-after": "3600"}), "Try again in 3600 seconds"),
    "too long": (error(400, "prompt is too long: 9 > 8"), "Start a new conversation"),
    "too long by code": (error(400, "No", code="context_length_exceeded"), "too long"),
    "too large for ever": (
        error(413, "Request too large", code="rate_limit_exceeded"),
        "too long",
    ),
    "rejected": (error(400, f"Bad\n\x1b{KEY} " + "x" * 9999), "rejected the request (Bad [key] x"),
    "unknown model": (error(404, "model: m", type="not_found_error"), "Did you mean main/mm?"),
    "unknown model as 400": (error(400, "m is not a valid model ID"), "Did you mean main/mm?"),
    "web page": (Plain(200, "<html>Welcome</html>", HTML), "Check providers.main.base_url"),
    "other JSON": (Plain(200, [1, 2]), "does not answer like"),
    "redirect": (Plain(307, "", {"location": "/elsewhere"}), "redirects to /elsewhere"),
    "error inside 200": (error(200, "Pay up", code=402), "no credit"),
}


@pytest.mark.parametrize(("answer", "words"), FINAL.values(), ids=FINAL)
async def test_a_final_failure_is_explained_at_once(wire, router_for, answer, words):
    server = wire(answer, models=["mm", "unrelated"])
    assert words in await failure(await router_for(server, WITH_KEY))
    assert len(server.requests) == 1


@pytest.mark.parametrize(
    ("answer", "kind"),
    [
        (error(400, "prompt is too long: 9 > 8", type="invalid_request_error"), TooLong),
        (error(413, "Too large"), TooLong),
        (error(422, "Unprocessable"), Rejected),
        (error(403, "Your input was flagged for violence"), Rejected),
        (error(500, "image input is not supported"), Rejected),
        ([{"type": "error", "error": {"code": "content_filter"}}], Rejected),
        (error(400, "API key not valid.", type="invalid_request_error"), Failed),
        (error(400, "Your credit balance is too low", type="invalid_request_error"), Failed),
        (error(404, "No", type="invalid_request_error"), Failed),
        (error(429, "Slow", {"retry-after": "3600"}), Failed),
    ],
)
async def test_failures_that_sending_less_can_mend_are_told_apart(router_for, answer, kind):
    with pytest.raises(Failed) as raised:
        await ask(await router_for(OpenAIServer(answer, models=["other"])))
    assert type(raised.value) is kind


TRANSIENT = {
    "rate limit": error(429, f"Slow down, {KEY}", {"retry-after": "0"}),
    "dated rate limit": error(429, "Slow", {"retry-after": "Wed, 21 Oct 2015 07:28:00 GMT"}),
    "fault": Plain(502, "<html>Bad gateway</html>", HTML),
    "overloaded inside 200": [{"type": "error", "error": {"type": "overloaded_error"}}],
    "reset": [RESET],
    "empty stream": [],
}


@pytest.mark.parametrize("answer", TRANSIENT.values(), ids=TRANSIENT)
async def test_a_passing_failure_is_retried_with_a_notice(wire, router_for, answer):
    result = await ask(await router_for(wire(answer, wire.says("ok")), WITH_KEY))
    [notice] = result.notices
    assert result.reply.text == "ok"
    assert "Trying again" in notice.text
    assert KEY not in notice.text


async def test_retries_are_bounded(router_for):
    server = OpenAIServer(*[error(429, "Slow")] * 9)
    assert "limiting the rate" in await failure(await router_for(server))
    assert len(server.requests) == 3


async def test_a_reply_that_has_begun_is_not_retried(wire, router_for):
    frames = wire.says("Half of ", "the reply")
    cut = next(i for i, frame in enumerate(frames) if "the reply" in str(frame))
    server = wire(frames[:cut], wire.says("ok"))
    assert "broke off" in await failure(await router_for(server))
    assert len(server.requests) == 1


async def test_half_a_call_is_never_a_reply(router_for):
    frames = OpenAIServer.says(calls=[("fs_read", {"path": "a"})])
    answer = await ask(await router_for(OpenAIServer(frames[:-3], OpenAIServer.says("ok"))))
    assert (answer.reply.text, answer.calls) == ("ok", [])


async def test_silence(router_for):
    router = await router_for(AnthropicServer([asyncio.Event()]), "timeout = 0.05")
    assert "raise providers.main.timeout" in await failure(router)


async def test_an_endless_reply(router_for, monkeypatch):
    monkeypatch.setattr("remit_router.hosted.endpoint.MAX_BYTES", 1000)
    router = await router_for(OpenAIServer([b"data: " + b"x" * 2000, asyncio.Event()]))
    assert "without end" in await failure(router)


async def test_a_refused_connection(start_router):
    with socket.socket() as ours:
        ours.bind(("127.0.0.1", 0))
        place = f"127.0.0.1:{ours.getsockname()[1]}/v1"
        toml = f'[providers.main]\nkind = "openai"\nbase_url = "http://me:hunter2@{place}"'
        message = await failure(await start_router(toml))
    assert f"cannot be reached at http://{place}" in message
    assert "hunter2" not in message


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [("/v1", "", "usually ends in /v1"), ("http:", "https:", "no trusted TLS")],
)
async def test_a_wrong_url(run, start_router, old, new, words):
    server = await run(OpenAIServer())
    assert words in await failure(await start_router(server.toml().replace(old, new)))


async def test_a_server_that_wants_a_key(router_for):
    router = await router_for(OpenAIServer(error(401, "No key")))
    assert "needs a key. Set api_key_env or api_key_secret" in await failure(router)
