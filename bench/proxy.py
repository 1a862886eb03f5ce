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

from bench.proxy_load import Load, Target
from bench.setting import deployed, scripted_model
from tests.support.deployment import TOKEN
from tests.support.processes import ROOT, background, free_port

LITELLM = "litellm[proxy]==1.108.36"
# Its pins conflict with Remit's, so it has an environment of its own.
LITELLM_HOME = Path(os.environ.get("LITELLM_VENV", ROOT / ".tools/litellm"))
LITELLM_DOWNLOADS = ["MODEL_COST_MAP", "ANTHROPIC_BETA_HEADERS", "AUTOROUTER_PRESETS", "BLOG_POSTS"]
MODEL = "main/scripted"
AT_ONCE = 32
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
        subprocess.run([LITELLM_HOME / "bin/pip", "install", "--quiet", LITELLM], check=True)
    route = {"model": "openai/scripted", "api_base": url, "api_key": "unused"}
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


async def sample(load, seconds):
    await load.run(AT_ONCE, 0)  # Imports, connections and caches.
    alone = await load.run(1, seconds / 2)
    process = psutil.Process(load.target.pid)
    before = sum(process.cpu_times()[:2])
    crowd = await load.run(AT_ONCE, seconds)
    cpu, count = sum(process.cpu_times()[:2]) - before, len(crowd.latencies)
    ms = 1000 * median(alone.latencies)
    return Sample(ms, count / crowd.seconds, 1000 * cpu / count, crowd.events / count)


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


def main():
    parser = argparse.ArgumentParser(prog="python -m bench.proxy", description=__doc__)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--seconds", type=float, default=2, help="of load, in each sample")
    parser.add_argument("--only", choices=PROXIES)
    parser.add_argument("--workload", choices=WORKLOADS, action="append")
    options = parser.parse_args()
    with scripted_model() as url, ExitStack() as stack:
        targets = {"no proxy": Target(urlsplit(url).port, "", os.getpid())}
        for name in [options.only] if options.only else PROXIES:
            targets[name] = stack.enter_context(PROXIES[name](url))
        columns = ["added ms", "requests/s", "CPU ms", "provider's chunks/s", "events an answer"]
        print(f"| | | {' | '.join(columns)} |\n{'|---' * 7}|")
        for label in options.workload or WORKLOADS:
            measuring = measure(WORKLOADS[label], targets, options.rounds, options.seconds)
            report(label, uvloop.run(measuring))


if __name__ == "__main__":
    main()
