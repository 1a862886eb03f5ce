"""Remit beside its peers, on one scripted model. docs/performance.md has the method."""

import argparse
import subprocess
import sys
import time
from contextlib import ExitStack, contextmanager
from statistics import median

import psutil

from bench.measure import task_of
from bench.setting import deployed, scripted_model, stored_kilobytes
from tests.support.processes import ROOT

# What each is called, its module in bench/contenders, and what runs beside it.
CONTENDERS = {
    "Remit, embedded": ("remit_client", "command"),
    "Remit, through `remit serve`": ("remit_client", "server"),
    "Remit, a process for each service": ("remit_client", "cluster"),
    "OpenAI Agents, SQLiteSession": ("openai_agents", "command"),
    "LangGraph, SQLite saver": ("lang_graph", "command"),
}
# Steps and runs at once, and how many samples a round takes of that.
WORKLOADS = {(20, 1): 5, (200, 1): 3, (10, 50): 1}


@contextmanager
def timer(module, url, deployment):
    command = [sys.executable, "-m", "bench.measure", module, url, deployment.folder]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, env=deployment.environment, cwd=ROOT, **pipes) as process:

        def ms_a_step(steps, at_once):
            print(steps, at_once, file=process.stdin, flush=True)
            return 1000 * float(process.stdout.readline()) / steps / at_once

        yield ms_a_step


def timings(url, names, rounds):
    """Contenders take turns for each sample, so that a slow spell of the machine hits them all."""
    samples = {name: {workload: [] for workload in WORKLOADS} for name in names}
    with ExitStack() as stack:
        timers = {}
        for name in names:
            module, shape = CONTENDERS[name]
            deployment = stack.enter_context(deployed(shape, url))
            timers[name] = stack.enter_context(timer(module, url, deployment))
            timers[name](20, 1)  # Imports, connections and caches.
        for workload, repeats in WORKLOADS.items():
            for name in names * repeats * rounds:
                samples[name][workload].append(timers[name](*workload))
    return {name: [median(taken) for taken in samples[name].values()] for name in names}


def kilobytes_of_one_run(name, url):
    """All that one run of 200 steps leaves in a new store."""
    module, shape = CONTENDERS[name]
    with deployed("cluster" if shape == "cluster" else "command", url) as deployment:
        with timer(module, url, deployment) as ms_a_step:
            ms_a_step(200, 1)
        return stored_kilobytes(deployment)


def compare(url, names, rounds):
    figures = timings(url, names, rounds)
    peers = [row for name, row in figures.items() if not name.startswith("Remit")]
    print("| | ms a step, 20 steps | ms a step, 200 steps | steps/s, 50 runs | kB, 200 steps |")
    print("|---|---|---|---|---|")
    for name, row in figures.items():
        cells = [f"{row[0]:.1f}", f"{row[1]:.1f}", f"{1000 / row[2]:,.0f}"]
        if peers and name.startswith("Remit"):
            gains = (min(theirs) / ours for ours, *theirs in zip(row, *peers, strict=True))
            cells = [f"{cell} ({gain:.1f}x)" for cell, gain in zip(cells, gains, strict=True)]
        cells.append(f"{kilobytes_of_one_run(name, url):,.0f}")
        print(f"| {name} | {' | '.join(cells)} |", flush=True)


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
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--only", default="", help="a part of the contenders' names")
    options = parser.parse_args()
    with scripted_model() as url:
        compare(url, [name for name in CONTENDERS if options.only in name], options.rounds)
        print()
        footprint(url)


if __name__ == "__main__":
    main()
