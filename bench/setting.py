"""The scripted model, and a Remit that is set up to use it."""

import sys
import tempfile
from contextlib import contextmanager
from pathlib import Path

from tests.support.deployment import Deployment
from tests.support.processes import ROOT, background, free_port

NO_TELEMETRY = {"OPENAI_AGENTS_DISABLE_TRACING": "1", "LANGSMITH_TRACING": "false"}
SETTINGS = """
[providers.main]
kind = "openai"
base_url = "{url}"
prices.scripted = {{ input = 3, output = 15 }}

[agents.default]
model = "main/scripted"
max_steps = 1000

[agents.long]
model = "main/scripted"
max_steps = 10000
strategy = "passthrough"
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


@contextmanager
def scripted_model():
    port = free_port()
    with background([sys.executable, ROOT / "bench/scripted_model.py", "--port", port], port):
        yield f"http://127.0.0.1:{port}/v1"


def stored_kilobytes(deployment):
    files = [*deployment.home.rglob("*"), *deployment.folder.glob("nats/**/*")]
    return sum(file.stat().st_size for file in files if file.is_file()) / 1000
