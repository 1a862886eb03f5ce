"""Asks each part that a turn needs whether it would work."""

import asyncio
from collections import Counter

from remit_core import contracts, presence
from remit_core.errors import RemitError, Unreached
from remit_core.pb.dispatch_pb2 import ListToolsRequest
from remit_core.pb.gateway_pb2 import Finding
from remit_core.pb.model_pb2 import EFFECT_UNCONFINED
from remit_core.pb.router_pb2 import CheckModelRequest
from remit_core.ports import Cache, Ports

NO_SANDBOX = "There is none, so every shell command asks first. On Linux, install bubblewrap."


async def diagnose(ports: Ports, workspace: str) -> list[Finding]:
    if missing := await presence.missing(ports.bus):
        return [Finding(subject="services", detail=str(Unreached.service(s))) for s in missing]
    models = await asyncio.gather(*(_model(ports, name) for name in ports.settings.agents))
    services = Finding(subject="services", ok=True, detail="All are running.")
    return [services, await _cache(ports.cache), *models, *await _tools(ports, workspace)]


async def _cache(cache: Cache) -> Finding:
    await cache.set("diagnosis", b"kept", 10)
    works = await cache.get("diagnosis") is not None
    mend = "Redis does not answer. Start it, or correct bus.redis in remit.toml."
    return Finding(subject="soft state", ok=works, detail="It is kept." if works else mend)


async def _model(ports: Ports, agent: str) -> Finding:
    request = CheckModelRequest(model=ports.settings.agent(agent).model, payer={"agents": [agent]})
    subject = f"agent {agent}"
    try:
        checked = await ports.bus.client(contracts.Router).check_model(request)
    except RemitError as error:
        return Finding(subject=subject, detail=str(error))
    return Finding(subject=subject, ok=True, detail=checked.summary)


async def _tools(ports: Ports, workspace: str) -> list[Finding]:
    dispatch = ports.bus.client(contracts.Dispatch)
    try:
        lists = [
            await dispatch.list_tools(
                ListToolsRequest(workspace=workspace, caller={"agent": agent})
            )
            for agent in ports.settings.agents
        ]
    except RemitError as error:
        return [Finding(subject="workspace", detail=str(error))]
    offered = {tool.name: tool for listed in lists for tool in listed.tools}.values()
    problems = dict.fromkeys(problem for listed in lists for problem in listed.problems)
    counts = Counter(tool.origin for tool in offered)
    tools = ", ".join(f"{count} from {origin}" for origin, count in counts.items())
    confined = all(tool.effect != EFFECT_UNCONFINED for tool in offered)
    return [
        Finding(subject="workspace", ok=True, detail=workspace),
        Finding(subject="sandbox", ok=confined, detail="In use." if confined else NO_SANDBOX),
        Finding(subject="tools", ok=True, detail=f"{tools or 'None'}."),
        *(Finding(subject="tools", detail=problem) for problem in problems),
        *(Finding(subject="skills", detail=problem) for problem in lists[0].briefing.problems),
    ]
