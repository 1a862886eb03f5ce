"""One contender in a process of its own: `python -m bench.measure MODULE MODEL_URL FOLDER`.

For each line "STEPS RUNS" that it reads, it prints the seconds that so many runs took together.
"""

import asyncio
import importlib
import sys
import time
from pathlib import Path

import uvloop


def task_of(steps):
    return f'steps={steps} tool=fs_read args={{"path": "notes.txt"}}'


async def seconds(run, steps, at_once):
    start = time.perf_counter()
    answers = await asyncio.gather(*(run(task_of(steps)) for _ in range(at_once)))
    elapsed = time.perf_counter() - start
    assert set(answers) == {f"done {steps}"}, answers
    return elapsed


async def main(module, model_url, folder):
    contender = importlib.import_module(f"bench.contenders.{module}")
    async with contender.agent(model_url, Path(folder)) as run:
        while line := await asyncio.to_thread(sys.stdin.readline):
            print(await seconds(run, *map(int, line.split())), flush=True)


if __name__ == "__main__":
    uvloop.run(main(*sys.argv[1:]))
