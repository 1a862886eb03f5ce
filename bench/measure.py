"""Times one contender in this process: `python -m bench.measure NAME URL FOLDER [stored]`."""

import asyncio
import importlib
import json
import sys
import time
from pathlib import Path
from statistics import median

import uvloop


def task_of(steps):
    return f'steps={steps} tool=fs_read args={{"path": "notes.txt"}}'


async def seconds(run, steps, at_once=1):
    start = time.perf_counter()
    answers = await asyncio.gather(*(run(task_of(steps)) for _ in range(at_once)))
    elapsed = time.perf_counter() - start
    assert set(answers) == {f"done {steps}"}, answers
    return elapsed


async def measure(run):
    await seconds(run, 20)  # Imports, connections and caches.
    return {
        "short": median([await seconds(run, 20) for _ in range(9)]) / 20 * 1000,
        "long": median([await seconds(run, 200) for _ in range(2)]) / 200 * 1000,
        "crowd": 500 / median([await seconds(run, 10, at_once=50) for _ in range(2)]),
    }


async def main(name, model_url, folder, only_store=False):
    contender = importlib.import_module(f"bench.contenders.{name}")
    async with contender.agent(model_url, Path(folder)) as run:
        print(json.dumps(await (seconds(run, 200) if only_store else measure(run))))


if __name__ == "__main__":
    uvloop.run(main(*sys.argv[1:]))
