"""What a conversation's length costs. docs/performance.md has the method."""

import argparse
import os
import time
from statistics import median

import psutil
import uvloop

from bench.measure import task_of
from bench.setting import deployed, scripted_model, stored_kilobytes
from remit import Remit
from remit.conversation import Conversation

SHAPES = {"Embedded": "server", "A process for each service": "cluster"}
SHORT, LONG = 200, 2000
FORKED_EVENTS = 10_000


def client(deployment):
    os.environ.clear()
    os.environ.update(deployment.environment)
    return Remit()


def cpu_seconds(deployment):
    times = (psutil.Process(server.pid).cpu_times() for server in deployment.servers.values())
    return sum(taken.user + taken.system for taken in times)


async def run(remit, deployment, name, steps):
    turn = remit.run(
        task_of(steps), conversation=name, agent="long", workspace=deployment.workspace
    )
    assert (await turn).text == f"done {steps}"


async def cpu_ms_a_step(remit, deployment, names, steps):
    before = cpu_seconds(deployment)
    for name in names:
        await run(remit, deployment, name, steps)
    return 1000 * (cpu_seconds(deployment) - before) / steps / len(names)


async def milliseconds(operation):
    start = time.perf_counter()
    await operation
    return 1000 * (time.perf_counter() - start)


async def reopening_ms(deployment, name):
    """In a new process: reading, checking and decrypting every event, and building the context."""
    deployment.kill("agent")
    async with client(deployment.start()) as remit:
        await Conversation(remit, "warm-up").status()
        return await milliseconds(Conversation(remit, name).status())


async def forking_ms(remit, deployment, name):
    conversation = Conversation(remit, name)
    while (await conversation.status()).events < FORKED_EVENTS:
        await run(remit, deployment, name, SHORT)
    tip = (await conversation.status()).events
    points = range(tip, 0, -tip // 24)
    taken = []
    for at in points:
        await conversation.switch("main")
        taken.append(await milliseconds(conversation.fork(at=at)))
    return median(taken)


async def kilobytes(shape, url, steps):
    with deployed(shape, url) as deployment:
        async with client(deployment) as remit:
            await run(remit, deployment, "only", steps)
        for server in deployment.servers.values():
            server.terminate()  # Which empties the write-ahead log.
            server.wait()
        return stored_kilobytes(deployment)


async def measure(shape, url, rounds):
    short, long = [], []
    with deployed(shape, url) as deployment:
        async with client(deployment) as remit:
            await run(remit, deployment, "warm-up", 20)
            for n in range(rounds):
                shorts = [f"short {n}.{m}" for m in range(LONG // SHORT // 2)]
                short.append(await cpu_ms_a_step(remit, deployment, shorts, SHORT))
                long.append(await cpu_ms_a_step(remit, deployment, [f"long {n}"], LONG))
        reopening = median([await reopening_ms(deployment, "long 0") for _ in range(5)])
        async with client(deployment) as remit:
            forking = await forking_ms(remit, deployment, "long 0")
    small, large = [await kilobytes(shape, url, steps) for steps in (SHORT, LONG)]
    return [
        f"{median(short):.2f}",
        f"{median(long):.2f} ({median(b / a for a, b in zip(short, long, strict=True)):.2f}x)",
        f"{small:,.0f}",
        f"{large:,.0f} ({large / small:.1f}x)",
        f"{reopening:.0f}",
        f"{forking:.1f}",
    ]


async def main():
    parser = argparse.ArgumentParser(prog="python -m bench.length", description=__doc__)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--only", default="", help="a part of the shapes' names")
    options = parser.parse_args()
    print(f"| | CPU ms a step, {SHORT} steps | {LONG} steps | kB, {SHORT} | {LONG} ", end="")
    print("| ms to reopen | ms to fork |\n|---|---|---|---|---|---|---|")
    with scripted_model() as url:
        for name, shape in SHAPES.items():
            if options.only in name:
                cells = await measure(shape, url, options.rounds)
                print(f"| {name} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    uvloop.run(main())
