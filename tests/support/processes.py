import itertools
import os
import socket
import subprocess
import time
from contextlib import ExitStack, contextmanager
from pathlib import Path

from tests.support.environment import clean_environment

ROOT = Path(__file__).parents[2]
TOOLS = ROOT / ".tools/bin"


# Below the range that the kernel hands out, so that a port stays free until it is used.
# Each of pytest's workers has a part of its own.
_WORKER = int(os.environ.get("PYTEST_XDIST_WORKER", "gw0").removeprefix("gw"))
_PORTS = itertools.count(10_000 + _WORKER % 4 * 5000 + os.getpid() % 20 * 200)


def free_port():
    return next(port for port in _PORTS if not listens(port))


def wait_for(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline, f"still not true after {seconds} s: {condition}"
        time.sleep(0.02)
    return found


def listens(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@contextmanager
def background(command, port):
    """Runs a server until the block ends, which it enters once the port is open."""
    process = subprocess.Popen(
        [str(part) for part in command],
        env=clean_environment(),
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
    )
    try:
        wait_for(lambda: listens(port) or process.poll() is not None)
        assert process.poll() is None, f"{command[0]} did not start"
        yield process
    finally:
        process.kill()
        process.wait()


class Brokers(ExitStack):
    """Real NATS and Redis on free loopback ports."""

    def __init__(self, folder):
        super().__init__()
        assert TOOLS.exists(), "run `make test`, or scripts/fetch_servers.sh"
        self._folder, self._port, redis = folder, free_port(), free_port()
        self.settings = (
            f'[bus]\nnats = "nats://127.0.0.1:{self._port}"\nredis = "redis://127.0.0.1:{redis}"\n'
        )
        options = ["--bind", "127.0.0.1", "--port", redis, "--save", ""]
        self.enter_context(background([TOOLS / "redis-server", *options], redis))
        self.start_nats()

    def start_nats(self):
        options = ["-c", ROOT / "deploy/nats.conf", "-p", self._port, "-sd", self._folder]
        self.nats = self.enter_context(background([TOOLS / "nats-server", *options], self._port))
