from pathlib import Path

import httpx
import pytest

from remit.terminal.first_settings import Choices, _interview
from remit_core import contracts
from remit_core.errors import Failed
from remit_core.pb.router_pb2 import CheckModelRequest, Options
from remit_core.pb.secrets_pb2 import SetSecretRequest
from remit_core.presets import BY_NAME, PRESETS, Quirks, first_with_key
from remit_core.provider_settings import Provider
from remit_router.hosted.transport import transport_to
from tests.router.direct import account_of
from tests.router.servers import AnthropicServer, OpenAIServer, Plain
from tests.router.talk import ask

OK = OpenAIServer.says("ok")


async def test_the_configured_provider_comes_first_and_gets_no_usual_key(router_for, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "usual")
    server = OpenAIServer(OK, models=["only"])
    answer = await ask(await router_for(server), model="")
    assert answer.reply.model == "main/only"
    assert "Using main/only" in answer.notices[0].text
    assert not any("authorization" in headers for headers in server.headers + server.listings)


async def test_a_key_in_the_environment_picks_its_preset(run, start_router, monkeypatch):
    usual = PRESETS["anthropic"].default_model
    server = await run(AnthropicServer(AnthropicServer.says("ok"), models=["other", usual]))
    monkeypatch.setenv("ANTHROPIC_API_KEY", "usual\n")
    monkeypatch.setenv("ANTHROPIC_BASE_URL", server.url)
    answer = await ask(await start_router(), model="")
    assert answer.notices[0].text == f"Using anthropic/{usual}, since ANTHROPIC_API_KEY is set."
    assert server.headers[-1]["x-api-key"] == "usual"


async def test_several_models_are_listed_and_none_is_guessed(router_for):
    with pytest.raises(Failed, match=r'has a, b\. Set model = "main/MODEL"'):
        await ask(await router_for(OpenAIServer(models=["a", "b"])), model="")


async def test_a_key_from_the_vault_is_fetched_for_each_turn(run, start_services):
    server = await run(OpenAIServer(OK, OK))
    bus = await start_services(server.toml('api_key_secret = "MAIN"'))
    router = bus.client(contracts.Router)
    with pytest.raises(Failed, match="remit secrets set MAIN"):
        await ask(router)
    for value in ("old", "new"):
        await bus.client(contracts.Secrets).set_secret(SetSecretRequest(name="MAIN", value=value))
        await ask(router)
    assert [headers["authorization"] for headers in server.headers] == ["Bearer old", "Bearer new"]


@pytest.mark.parametrize(
    ("key", "words"), [("", "MAIN_KEY is not set"), ("a\nb", "line break"), ("kéy", "no key has")]
)
async def test_an_unusable_key_is_not_sent(router_for, monkeypatch, key, words):
    monkeypatch.setenv("MAIN_KEY", key)
    server = OpenAIServer()
    with pytest.raises(Failed, match=words):
        await ask(await router_for(server, 'api_key_env = "MAIN_KEY"'))
    assert not server.headers


async def test_an_unknown_provider(start_router):
    with pytest.raises(Failed, match=r'no provider "nobody".*openai, anthropic'):
        await ask(await start_router(), model="nobody/m")


async def test_checking_spends_nothing(wire, router_for):
    server = wire(models=["big-20250101", "small:latest"])
    router = await router_for(server)
    for name in ("main/big", "main/small", "main/small:latest"):
        checked = await router.check_model(CheckModelRequest(model=name))
        assert (checked.model, checked.summary) == (name, f"{name} runs at {server.url}.")
    for name in ("main/smal:latest", "main/small:70b"):
        with pytest.raises(Failed, match="small:latest"):
            await router.check_model(CheckModelRequest(model=name))
    assert not server.requests


async def test_checking_a_server_that_lists_no_models(wire, router_for):
    router = await router_for(wire(models=Plain(404)))
    assert "unchecked" in (await router.check_model(CheckModelRequest(model="main/m"))).summary


async def test_checking_finds_a_wrong_key(router_for):
    router = await router_for(OpenAIServer(models=Plain(401, {"error": "no"})))
    with pytest.raises(Failed, match="needs a key"):
        await router.check_model(CheckModelRequest(model="main/m"))


async def test_loopback_is_never_proxied(run, router_for, monkeypatch):
    proxy = await run(OpenAIServer())
    monkeypatch.setenv("http_proxy", proxy.origin)
    monkeypatch.setenv("no_proxy", "inside.test")
    assert (await ask(await router_for(OpenAIServer(OK)))).reply.text == "ok"
    assert not proxy.headers
    assert transport_to(httpx.URL("http://outside.test")).proxy.url == proxy.origin
    assert transport_to(httpx.URL("http://inside.test")).proxy is None


HEADERS = """
[providers.main.headers]
X-Title = "Remit"
X-Team = { env = "TEAM" }
Authorization = { secret = "GATE" }
"""


async def test_headers_come_from_anywhere_and_are_never_shown(run, start_services, monkeypatch):
    server = await run(OpenAIServer(Plain(400, {"error": "blue and hunter2 are not welcome"})))
    bus = await start_services(server.toml(HEADERS))
    router = bus.client(contracts.Router)
    with pytest.raises(Failed, match="no x-team header: TEAM is not set"):
        await ask(router)
    monkeypatch.setenv("TEAM", "blue")
    secret = SetSecretRequest(name="GATE", value="Token hunter2")
    await bus.client(contracts.Secrets).set_secret(secret)
    with pytest.raises(Failed, match=r"\[key\] and \[key\] are not welcome"):
        await ask(router)
    sent = [server.headers[0][name] for name in ("x-title", "x-team", "authorization")]
    assert sent == ["Remit", "blue", "Token hunter2"]


async def test_body_and_quirks_in_the_settings(router_for):
    settings = """
    body = { top_k = 20, stream_options = { more = true } }
    quirks = { limit_field = "n_predict", refuses = ["temperature"] }
    """
    server = OpenAIServer(OK)
    router = await router_for(server, settings)
    await ask(router, max_output_tokens=9, options=Options(temperature=1))
    [request] = server.requests
    assert (request["top_k"], request["n_predict"], request.get("temperature")) == (20, 9, None)
    assert request["stream_options"] == {"include_usage": True, "more": True}


@pytest.mark.parametrize(
    ("keys", "words"),
    [
        ({"kind": "olama"}, 'nearest, write "ollama"'),
        ({"kind": "openai_compatible"}, "needs a base_url"),
        ({"kind": "command"}, "command.run"),
        ({"kind": "local", "headers": {"a": "b"}}, "leave out headers"),
        ({"kind": "responses"}, 'format = "responses"'),
        ({"headers": {"a": "Bearer ${KEY}"}}, "not expanded"),
        ({"headers": {"a": "b\nc"}}, "one line"),
        ({"headers": {"a": {"env": "sk-123"}}}, "one line"),
        ({"headers": {"X-Title: a": "b"}}, "no spaces or colons"),
        ({"headers": {"Content-Length": "1"}}, "sets Content-Length itself"),
        ({"body": {"model": "x"}}, 'sets "model" itself'),
        ({"quirks": {"call_id": "nine"}}, 'nearest, write "call_ids"'),
        ({"quirks": {"call_ids": "ten"}}, "'nine'"),
        ({"quirks": {"largest_limit": -1}}, "largest_limit"),
    ],
)
def test_settings_that_are_refused(keys, words):
    with pytest.raises(ValueError, match=words):
        Provider(**{"kind": "openai"} | keys)


@pytest.mark.parametrize(
    ("keys", "expected"),
    [
        ({"kind": "google"}, ("gemini", "gemini", "GEMINI_API_KEY")),
        ({"kind": "llama_cpp"}, ("openai", "llamacpp", "")),
        ({"kind": "lm_studio", "format": "responses"}, ("responses", "lmstudio", "")),
        ({"kind": "openai_compatible", "base_url": "http://127.0.0.1:8000/v1"}, ("openai", "", "")),
        ({"kind": "openai", "base_url": "https://api.groq.com/openai/v1"}, ("openai", "groq", "")),
        ({"kind": "groq", "base_url": "https://api.groq.com.example/v1"}, ("openai", "groq", "")),
        (
            {"kind": "google", "base_url": f"{PRESETS['gemini'].base_url}/openai/"},
            ("openai", "gemini", "GEMINI_API_KEY"),
        ),
    ],
)
def test_a_sections_format_quirks_and_key(keys, expected):
    account = account_of(**keys)
    assert (account.format, account.behaves_as, account.key_source) == expected


@pytest.mark.parametrize(
    ("host", "place"),
    [("0.0.0.0", "http://0.0.0.0:11434"), (":80", "http://127.0.0.1"), ("https://a/", "https://a")],
)
def test_ollamas_own_variable(monkeypatch, host, place):
    monkeypatch.setenv("OLLAMA_HOST", host)
    assert account_of(kind="ollama").place == place


@pytest.mark.parametrize(
    ("keys", "has_local_model", "default"),
    [
        (["GEMINI", "GROQ"], False, "groq"),
        (["GEMINI"], True, None),
        (["GEMINI"], False, "gemini"),
        (["VOYAGE"], False, None),
    ],
)
def test_a_stray_key_does_not_take_the_default(monkeypatch, keys, has_local_model, default):
    monkeypatch.setattr("remit_core.presets.find_spec", lambda _: has_local_model)
    for key in keys:
        monkeypatch.setenv(f"{key}_API_KEY", "key")
    assert first_with_key() == default


@pytest.mark.parametrize(
    ("answers", "chosen"),
    [
        (["voyage", "LM_Studio", "", "m"], Choices("lmstudio", "", "m", "")),
        (["vllm", "http://gpu/v1", "key", ""], Choices("vllm", "http://gpu/v1", "", "", "key")),
        (["google", "key", ""], Choices("gemini", "", "", "", "key")),
    ],
)
def test_init_asks_only_for_what_a_preset_needs(monkeypatch, answers, chosen):
    typed, choices = iter(answers), Choices("", "", "", "")
    monkeypatch.setattr("typer.prompt", lambda _, default, *__, **___: next(typed) or default)
    _interview(choices)
    assert choices == chosen


def test_the_manual_has_every_preset_and_quirk():
    manual = (Path(__file__).parents[2] / "docs/models.md").read_text()
    assert [name for name in (*BY_NAME, *Quirks._fields) if f"`{name}`" not in manual] == []
    assert all(p.key_env in manual and p.default_model in manual for p in PRESETS.values())
