import httpx
import pytest

from remit_core import contracts
from remit_core.errors import Failed
from remit_core.pb.router_pb2 import CheckModelRequest
from remit_core.pb.secrets_pb2 import SetSecretRequest
from remit_core.presets import PRESETS
from remit_router.hosted.transport import transport_to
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
