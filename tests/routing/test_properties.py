"""Providers that fail at random, behind every strategy."""

import asyncio
import random
from typing import get_args

import pytest

from remit_core.errors import Failed
from remit_core.route_settings import PoolStrategy
from tests.router.servers import RESET, OpenAIServer
from tests.router.talk import Turn, user
from tests.routing.rig import answering, error, pool, says


class Fickle(OpenAIServer):
    def __init__(self, name, chance, log):
        super().__init__()
        self.name, self.chance, self.log = name, chance, log

    def check(self, body):
        question = body["messages"][-1]["content"]
        whole = says(f"{self.name} answers ", question)
        answers = {
            "whole": whole,
            "half": whole[:2],
            "fault": error(500),
            "limit": error(429),
            "stated": error(429, retry_after="0.01"),
            "reset": [RESET],
        }
        [kind] = self.chance.choices(list(answers), [8, 1, 1, 1, 1, 1])
        self.log.setdefault(question, []).append((self.name, kind))
        self.answers.append(answers[kind])


@pytest.mark.parametrize(("seed", "strategy"), [*enumerate(get_args(PoolStrategy))])
async def test_a_caller_hears_one_provider_and_every_worked_on_request_counts(
    start, seed, strategy
):
    chance, log, unlisted = random.Random(seed), {}, answering()
    members = {name: Fickle(name, chance, log) for name in "abc"}
    toml = pool(strategy, *members) + "cooldown = 0.02\n[budget]\nper_day = { tokens = 9999999 }\n"
    rig = await start(toml, unlisted=unlisted, **members)

    async def call(question):
        heard, reply = "", None
        async with Turn(rig.router) as turn:
            turn.begin(user(question), model="pool/m")
            try:
                while not (response := await turn.receive()).HasField("reply"):
                    heard += response.delta.text
                reply = response.reply
            except Failed:
                pass
        *failed, (name, kind) = log.get(question, [("", "")])
        assert not {"whole", "half"} & {kind for _, kind in failed}
        assert (reply is not None) == (kind == "whole")
        said = {"whole": f"{name} answers {question}", "half": f"{name} answers "}
        assert heard == said.get(kind, "")

    for wave in range(12):
        await asyncio.gather(*(call(f"question {wave}.{n}") for n in range(8)))

    usage, kinds = await rig.usage(), [kind for tries in log.values() for _, kind in tries]
    assert sum(row.calls for row in usage.rows) == kinds.count("whole") + kinds.count("half")
    assert (usage.budgets[0].held, unlisted.requests) == (0, [])
