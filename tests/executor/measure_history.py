"""What the file history and the briefing cost: python -m tests.executor.measure_history"""

import asyncio
import random
import statistics
import tempfile
import time
from pathlib import Path

import remit_executor
import remit_vault
from remit_core import embedded, settings_file
from remit_core.home import Home
from tests.executor.caller import Caller
from tests.executor.chronicle import Chronicle


async def milliseconds(*actions, times=30):
    """The median of each, taken in turns."""
    samples = [[] for _ in actions]
    for _ in range(times):
        for action, taken in zip(actions, samples, strict=True):
            began = time.perf_counter()
            await action()
            taken.append(1000 * (time.perf_counter() - began))
    return [statistics.median(taken) for taken in samples]


def fill(workspace, files):
    for number in range(files):
        file = workspace / f"{number // 500}/{number // 20}/{number}.py"
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(random.randbytes(2000).hex())
    (workspace / ".gitignore").write_text("".join(f"*.x{number}\n" for number in range(50)))


async def measure(ports, workspace, files):
    fill(workspace, files)
    await asyncio.sleep(2.1)  # A file is read at every scan until it is this old.
    plain, kept = Caller(ports, workspace), (await Chronicle(ports, workspace).start()).tools
    await plain.ok("shell_execute", command="true")
    [describe] = await milliseconds(kept.describe)
    print(f"{files} files: {describe:.2f} ms to describe")
    for label, times, tool, arguments in [
        ("first command", 1, "shell_execute", lambda: {"command": "true"}),
        ("command", 30, "shell_execute", lambda: {"command": "true"}),
        ("command that writes", 30, "shell_execute", lambda: {"command": "date +%N >> 0/0/0.py"}),
        ("fs_write", 30, "fs_write", lambda: {"path": "a", "content": str(time.time())}),
    ]:
        calls = (lambda c=c, t=tool, a=arguments: c.ok(t, **a()) for c in (plain, kept))
        without, with_history = await milliseconds(*calls, times=times)
        print(f"  {label}: {without:.1f} ms, and {with_history - without:.1f} more for the history")


async def main(folder):
    (folder / "home").mkdir()
    settings = settings_file.load(Home(folder / "home"))
    async with (
        embedded.connect(settings, long_lived=True) as ports,
        remit_vault.serve(ports),
        remit_executor.serve(ports),
    ):
        for files in (10, 10_000):
            await measure(ports, folder / str(files), files)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        asyncio.run(main(Path(name)))
