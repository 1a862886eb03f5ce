import socket
import subprocess
import time
from contextlib import contextmanager
from pathlib import Path

from tests.support.environment import clean_environment

ROOT = Path(__file__).parents[2]


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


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


@contextmanager
def brokers(folder):
    """Real NATS and Redis on free loopback ports. Gives the [bus] table for them."""
    tools = ROOT / ".tools/bin"
    assert tools.exists(), "run `make test`, or scripts/fetch_servers.sh"
    nats, redis = free_port(), free_port()
    config = ROOT / "deploy/nats.conf"
    with (
        background([tools / "nats-server", "-c", config, "-p", nats, "-sd", folder], nats),
        background(
            [tools / "redis-server", "--bind", "127.0.0.1", "--port", redis, "--save", ""], redis
        ),
    ):
        yield f'[bus]\nnats = "nats://127.0.0.1:{nats}"\nredis = "redis://127.0.0.1:{redis}"\n'
