"""Remit beside its peers, on one scripted model. docs/performance.md has the method."""

import argparse
import json
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path
from statistics import median

import psutil

from bench.measure import task_of
from tests.support.deployment import Deployment
from tests.support.processes import ROOT, background, free_port

# What each is called, its module in bench/contenders, and what runs beside it.
CONTENDERS = {
    "Remit, embedded": ("remit_client", "command"),
    "Remit, through `remit serve`": ("remit_client", "server"),
    "Remit, a process for each service": ("remit_client", "cluster"),
    "OpenAI Agents, SQLiteSession": ("openai_agents", "command"),
    "LangGraph, SQLite saver": ("lang_graph", "command"),
}
NO_TELEMETRY = {"OPENAI_AGENTS_DISABLE_TRACING": "1", "LANGSMITH_TRACING": "false"}
SETTINGS = """
[providers.main]
kind = "openai"
base_url = "{url}"

[agents.default]
model = "main/scripted"
max_steps = 1000
"""


@contextmanager
def deployed(shape, url):
    # Not the system's temporary folder, which may be in memory, where a sync costs nothing.
    (scratch := ROOT / ".scratch").mkdir(exist_ok=True)
    with (
        tempfile.TemporaryDirectory(dir=scratch) as folder,
        Deployment(shape, Path(folder), SETTINGS.format(url=url), **NO_TELEMETRY) as deployment,
    ):
        (deployment.workspace / "notes.txt").write_text("Buy milk.\n")
        yield deployment.start()


def measure(module, url, deployment, *options):
    command = [sys.executable, "-m", "bench.measure", module, url, deployment.folder, *options]
    return json.loads(subprocess.check_output(command, env=deployment.environment, cwd=ROOT))


def timings(name, url):
    module, shape = CONTENDERS[name]
    with deployed(shape, url) as deployment:
        return measure(module, url, deployment)


def stored_kilobytes(name, url):
    """All that one run of 200 steps leaves in a new store."""
    module, shape = CONTENDERS[name]
    with deployed("cluster" if shape == "cluster" else "command", url) as deployment:
        measure(module, url, deployment, "stored")
        files = [*deployment.home.rglob("*"), *deployment.folder.glob("nats/**/*")]
        return sum(file.stat().st_size for file in files if file.is_file()) / 1000


def compare(url, names, rounds):
    # Taking turns spreads the machine's moods over all of them.
    samples = [{name: timings(name, url) for name in names} for _ in range(rounds)]
    keys = ("short", "long", "crowd")
    figures = {n: [median(sample[n][key] for sample in samples) for key in keys] for n in names}
    peers = [row for name, row in figures.items() if not name.startswith("Remit")]
    print("| | ms a step, 20 steps | ms a step, 200 steps | steps/s, 50 runs | kB, 200 steps |")
    print("|---|---|---|---|---|")
    for name, (short, long, crowd) in figures.items():
        cells = [f"{short:.2f}", f"{long:.2f}", f"{crowd:,.0f}"]
        if peers and name.startswith("Remit"):
            shorts, longs, crowds = zip(*peers, strict=True)
            gains = (min(shorts) / short, min(longs) / long, crowd / max(crowds))
            cells = [f"{cell} ({gain:.1f}x)" for cell, gain in zip(cells, gains, strict=True)]
        print(f"| {name} | {' | '.join(cells)} | {stored_kilobytes(name, url):,.0f} |", flush=True)


def command_seconds(deployment, *arguments):
    start = time.perf_counter()
    deployment.command(*arguments)
    return time.perf_counter() - start


def footprint(url):
    with deployed("command", url) as deployment:
        for label, arguments in {
            "--help": ["--help"],
            "run, one step": ["run", task_of(1)],
        }.items():
            taken = median(command_seconds(deployment, *arguments) for _ in range(9))
            print(f"remit {label}: {taken:.2f} s")
    with deployed("server", url) as deployment:
        deployment.command("run", task_of(20))
        time.sleep(3)
        resident = psutil.Process(deployment.servers[""].pid).memory_info().rss
        print(f"remit serve, idle after a turn: {resident / 2**20:.0f} MiB")


def main():
    parser = argparse.ArgumentParser(prog="python -m bench", description=__doc__)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--only", default="", help="a part of the contenders' names")
    options, port = parser.parse_args(), free_port()
    url = f"http://127.0.0.1:{port}/v1"
    with background([sys.executable, ROOT / "bench/scripted_model.py", "--port", port], port):
        compare(url, [name for name in CONTENDERS if options.only in name], options.rounds)
        print()
        footprint(url)


main()
