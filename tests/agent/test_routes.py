"""Which model an agent gets, and whose budget it spends."""

import pytest

from remit.code_settings import overlaid
from remit_core import settings_file
from remit_core.errors import Invalid, NotFound
from remit_core.pb.events_pb2 import STATUS_DONE, STATUS_FAILED
from remit_router.hosted.provider import HostedProvider
from remit_router.model import Traits
from tests.agent.conftest import both_backends
from tests.agent.stage import calls, says

FAMILY = """
[agents.default]
model = "openai/usual"
context_window = 9000
[agents.expert]
model = "anthropic/wise"
local_only = true
temperature = 0.2
[agents.expert.security]
max_steps = 3
[agents."expert.security.web"]
model = "groq/quick"
[agents.scout]
context_window = 4000
"""


@pytest.mark.parametrize(
    ("name", "model", "window", "temperature", "local_only"),
    [
        ("default", "openai/usual", 9000, None, False),
        ("scout", "openai/usual", 4000, None, False),
        ("expert.security", "anthropic/wise", None, 0.2, True),
        ("expert.undeclared.deeply", "anthropic/wise", None, 0.2, True),
        ("expert.security.web", "groq/quick", None, None, True),
    ],
)
def test_a_route_comes_from_the_nearest_dotted_parent(
    home, name, model, window, temperature, local_only
):
    agent = settings_file.parse(FAMILY, home).agent(name)
    route = (agent.model, agent.context_window, agent.temperature, agent.local_only)
    assert route == (model, window, temperature, local_only)


def test_a_shared_key_gives_all_the_default_model_and_lifts_no_restriction(home):
    settings = settings_file.parse(f"[routing]\nshared_key = true\n{FAMILY}", home)
    assert {settings.agent(name).model for name in settings.agents} == {"openai/usual"}
    assert (settings.agent("expert").context_window, settings.agent("expert").local_only) == (
        9000,
        True,
    )
    with pytest.raises(NotFound):
        settings.agent("exprt")


@pytest.mark.parametrize(
    ("toml", "words"),
    [
        ("[budget]\nper_day = 5", "per_day = { usd = 5 }"),
        ("[budget]\nper_day = {}", "set usd, tokens or both"),
        ("[budget]\nper_day = { usd = -1 }", "budget.per_day.usd"),
        ("[budget]\nper_day = { usd = nan }", "budget.per_day.usd"),
        ("[agents.a.budget]\nper_dai = { usd = 1 }", 'Did you mean "per_day"'),
        ("[agents.a.budgets]\nper_day = { usd = 1 }", 'Did you mean "budget"'),
        ('[pools.p]\nmembers = ["nobody"]', 'there is no provider "nobody"'),
        ("[pools.p]\nmembers = []", "pools.p.members"),
        ('[pools]\nmembers = ["groq"]', "such as [pools.fast]"),
        ('[pools.p]\nmembers = ["groq"]\n[agents.a]\nmodel = "p"', "expected p/MODEL"),
    ],
)
def test_a_mistake_in_pools_or_budgets_is_named(home, toml, words):
    with pytest.raises(Invalid) as raised:
        settings_file.parse(toml, home)
    assert words in str(raised.value)


async def test_a_dotted_name_runs_as_its_parent_with_its_options(start):
    stage = await start(toml='[agents.expert]\nmodel = "main/wise"\ntemperature = 0.2\n')
    for _ in range(2):
        assert (await stage.chat.run("Go.", agent="expert.security")).status == STATUS_DONE
    assert (stage.mind.requests[-1]["model"], stage.mind.requests[-1]["temperature"]) == (
        "wise",
        0.2,
    )


@both_backends
async def test_a_conversation_pays_for_its_sub_agents_and_its_summaries(start):
    stage = await start('delegates = ["helper"]', "[agents.helper]\n")
    stage.mind.will(calls("agent_delegate", task="Look."), says("Seen."), says("Done."))
    await stage.chat.run("Go. " * 2000)
    await stage.chat.run("Again.")
    await stage.chat.compact()

    rows = {(r.agent, r.for_agent, r.purpose): r.calls for r in (await stage.chat.usage()).rows}
    assert rows == {
        ("default", "", "turn"): 3,
        ("helper", "default", "turn"): 1,
        ("default", "", "summary"): 1,
    }
    await stage.chat.delete()
    assert not (await stage.chat.usage()).rows


async def test_a_turn_stops_at_its_budget_and_goes_on_when_that_is_raised(start):
    stage = await start(toml="[budget]\nper_conversation = { tokens = 100 }\n")
    result = await stage.chat.run("Go.")
    assert (result.status, stage.mind.requests) == (STATUS_FAILED, [])
    assert "budget.per_conversation.tokens" in result.error

    stage = await start(toml="[budget]\nper_conversation = { tokens = 100_000 }\n")
    assert (await stage.remit.resume("chat")).status == STATUS_DONE


async def test_the_window_that_a_provider_reports_lowers_the_budget(start, monkeypatch):
    async def traits(_, model):
        return Traits(window={"m": 40_000, "vast": 10**6}[model])

    monkeypatch.setattr(HostedProvider, "traits", traits)
    stage = await start()
    await stage.chat.run("Go.")
    assert (await stage.chat.status()).budget_tokens == 30_000
    await stage.chat.run("Go.", model="main/vast")
    assert (await stage.chat.status()).budget_tokens == 150_000

    stage = await start("max_output_tokens = 40_000")
    await stage.chat.run("Go.", model="")
    assert (await stage.chat.status()).budget_tokens == 20_000


def test_settings_in_code_keep_the_files_providers_and_dotted_routes(home):
    toml = (
        '[providers.mine]\nkind = "local"\n[providers.far]\nkind = "groq"\nheaders = { a = "b" }\n'
    )
    base = settings_file.parse(toml, home)
    agents = {"expert": {"model": "mine/default"}, "expert.security": {"max_steps": 2}}
    settings = overlaid(base, {"model": "far/big", "agents": agents})
    assert settings.providers == base.providers
    assert settings.agent("expert.security").model == "mine/default"
