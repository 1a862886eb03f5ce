"""Remit as a proxy, beside LiteLLM's, on one scripted model. docs/proxy.md has the method."""

import argparse
import os
import subprocess
import sys
import tempfile
from contextlib import ExitStack, contextmanager
from pathlib import Path
from statistics import median
from typing import NamedTuple
from urllib.parse import urlsplit

import orjson
import psutil
import uvloop

from bench import proxy_paced
from bench.proxy_load import Load, Target
from bench.setting import deployed, scripted_model
from tests.support.deployment import TOKEN
from tests.support.processes import ROOT, background, free_port

LITELLM = "litellm[proxy]==1.108.36"
# It has an environment of its own, which keeps its many pins out of Remit's lock file.
LITELLM_HOME = Path(os.environ.get("LITELLM_VENV", ROOT / ".tools/litellm"))
LITELLM_DOWNLOADS = ["MODEL_COST_MAP", "ANTHROPIC_BETA_HEADERS", "AUTOROUTER_PRESETS", "BLOG_POSTS"]
MODEL = "main/scripted"
AT_ONCE = 32
PACED_AT_ONCE = 16
CHUNKS = 500
TOOLS = [
    {
        "type": "function",
        "function": {
            "name": f"tool_{number}",
            "description": "Reads a file of the workspace, and gives some of its lines.",
            "parameters": {
                "type": "object",
                "properties": {"path": {"type": "string"}, "limit": {"type": "integer"}},
                "required": ["path"],
            },
        },
    }
    for number in range(20)
]
HISTORY = [{"role": role, "content": "word " * 100} for role in ("user", "assistant")] * 50
CALL = 'steps=1 tool=tool_7 args={"path": "notes.txt"}'


class Workload(NamedTuple):
    script: str
    expected: bytes  # In every answer.
    fields: dict
    history: list = []  # noqa: RUF012

    def load(self, target):
        messages = [*self.history, {"role": "user", "content": self.script}]
        body = orjson.dumps({"model": MODEL, "messages": messages} | self.fields)
        return Load(target, body, self.expected)


STREAM = {"stream": True}
WORKLOADS = {
    "plain": Workload("tokens=20", b"t19 ", {}),
    "streamed": Workload("tokens=20", b"t19 ", STREAM),
    "20 tools": Workload(CALL, b"notes.txt", {"tools": TOOLS}),
    "20 tools, streamed": Workload(CALL, b"notes.txt", {"tools": TOOLS} | STREAM),
    "100 messages": Workload("tokens=20", b"t19 ", {}, HISTORY),
    f"{CHUNKS} chunks": Workload(f"tokens={CHUNKS}", b"t%d " % (CHUNKS - 1), STREAM),
}


class Sample(NamedTuple):
    ms: float  # The median, of requests made one at a time.
    per_second: float
    cpu_ms: float  # The proxy's, for each request, under load.
    events: float  # In each answer, under load.


@contextmanager
def litellm(url):
    if not (program := LITELLM_HOME / "bin/litellm").exists():
        print(f"Installing {LITELLM} into {LITELLM_HOME}, once.", file=sys.stderr)
        subprocess.run([sys.executable, "-m", "venv", LITELLM_HOME], check=True)
        subprocess.run(
            [LITELLM_HOME / "bin/pip", "install", "--quiet", LITELLM, "httptools"], check=True
        )
    # A model of its own price list, since it is slower with prices from its settings.
    route = {"model": "openai/gpt-4o-mini", "api_base": url, "api_key": "unused"}
    settings = {
        "model_list": [{"model_name": MODEL, "litellm_params": route}],
        "general_settings": {"master_key": f"sk-{TOKEN}"},
        "litellm_settings": {"telemetry": False},
    }
    offline = [f"LITELLM_LOCAL_{name}=True" for name in LITELLM_DOWNLOADS]
    quiet = ["LITELLM_LOG=ERROR", "LITELLM_MODE=PRODUCTION"]
    with tempfile.NamedTemporaryFile(suffix=".yaml") as file:
        Path(file.name).write_bytes(orjson.dumps(settings))
        port = free_port()
        options = ["--config", file.name, "--host", "127.0.0.1", "--port", port]
        with background(["env", *offline, *quiet, program, *options], port) as process:
            yield Target(port, f"sk-{TOKEN}", process.pid)


@contextmanager
def remit(url):
    with deployed("server", url) as deployment:
        yield Target(urlsplit(f"//{deployment.http}").port, TOKEN, deployment.servers[""].pid)


PROXIES = {"Remit": remit, "LiteLLM": litellm}


async def loaded(load, at_once, seconds):
    """Requests a second, and the proxy's CPU time and the events for each."""
    process = psutil.Process(load.target.pid)
    before = sum(process.cpu_times()[:2])
    tally = await load.run(at_once, seconds)
    cpu, count = sum(process.cpu_times()[:2]) - before, len(tally.latencies)
    return count / tally.seconds, 1000 * cpu / count, tally.events / count


async def sample(load, seconds):
    await load.run(AT_ONCE, 0)  # Imports, connections and caches.
    alone = await load.run(1, seconds / 2)
    return Sample(1000 * median(alone.latencies), *await loaded(load, AT_ONCE, seconds))


async def measure(workload, targets, rounds, seconds):
    """They take turns, so that a slow spell of the machine hits them all."""
    samples = {name: [] for name in targets}
    for name in [*targets] * rounds:
        samples[name].append(await sample(workload.load(targets[name]), seconds))
    return {name: Sample(*map(median, zip(*taken, strict=True))) for name, taken in samples.items()}


def report(label, samples):
    direct = samples.pop("no proxy")
    for name, ours in samples.items():
        added, rate = ours.ms - direct.ms, ours.per_second
        cells = [f"{added:.2f}", f"{rate:,.0f}", f"{ours.cpu_ms:.2f}"]
        if name == "Remit" and (peer := samples.get("LiteLLM")):
            gains = (peer.ms - direct.ms) / added, rate / peer.per_second, peer.cpu_ms / ours.cpu_ms
            cells = [f"{cell} ({gain:.1f}x)" for cell, gain in zip(cells, gains, strict=True)]
        cells += chunk_cells(direct, ours)
        print(f"| {label} | {name} | {' | '.join(cells)} |", flush=True)
    cells = [f"({direct.ms:.2f} in all)", f"{direct.per_second:,.0f}", ""]
    print(f"| {label} | no proxy | {' | '.join(cells + chunk_cells(direct, direct))} |")


def chunk_cells(direct, sample):
    """Counts the provider's chunks, since a proxy may join those that reach it together."""
    if not direct.events:
        return ["", ""]
    return [f"{sample.per_second * direct.events:,.0f}", f"{sample.events:.0f}"]


@contextmanager
def proxies(names, url):
    with ExitStack() as stack:
        yield {name: stack.enter_context(PROXIES[name](url)) for name in names}


def compare(names, labels, rounds, seconds):
    with scripted_model() as url, proxies(names, url) as targets:
        targets["no proxy"] = Target(urlsplit(url).port, "", os.getpid())
        columns = ["added ms", "requests/s", "CPU ms", "provider's chunks/s", "events an answer"]
        print(f"| | | {' | '.join(columns)} |\n{'|---' * 7}|")
        for label in labels:
            report(label, uvloop.run(measure(WORKLOADS[label], targets, rounds, seconds)))


async def compare_paced(names, rounds):
    """What a chunk costs when it cannot be joined with another, at a rate that both can keep."""
    port, workload = free_port(), Workload("Count.", b"t%d " % (proxy_paced.CHUNKS - 1), STREAM)
    with proxies(names, f"http://127.0.0.1:{port}/v1") as targets:
        samples = {name: [] for name in names}
        async with proxy_paced.paced_model(port):
            for name in names * (1 + rounds):
                samples[name].append(await loaded(workload.load(targets[name]), PACED_AT_ONCE, 0))
    costs = []
    for name, (_, *taken) in samples.items():
        _, cpu_ms, events = map(median, zip(*taken, strict=True))
        costs.append(1000 * cpu_ms / proxy_paced.CHUNKS)
        print(f"{name}, paced: {costs[-1]:.0f} µs of CPU a chunk, {events:.0f} events an answer")
    if costs[1:]:
        print(f"Paced: {costs[1] / costs[0]:.1f}x")


def main():
    parser = argparse.ArgumentParser(prog="python -m bench.proxy", description=__doc__)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--seconds", type=float, default=2, help="of load, in each sample")
    parser.add_argument("--only", choices=PROXIES)
    parser.add_argument("--workload", choices=[*WORKLOADS, "paced"], action="append")
    options = parser.parse_args()
    names = [options.only] if options.only else [*PROXIES]
    wanted = options.workload or [*WORKLOADS, "paced"]
    if labels := [label for label in WORKLOADS if label in wanted]:
        compare(names, labels, options.rounds, options.seconds)
    if "paced" in wanted:
        print()
        uvloop.run(compare_paced(names, options.rounds))


if __name__ == "__main__":
    main()
