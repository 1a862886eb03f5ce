"""Real llama.cpp and Ollama on loopback, with a tiny model, one thread and no sampling."""

import hashlib
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import httpx
import pytest

from tests.support.processes import TOOLS, background, free_port, wait_for

MODELS = TOOLS.parent / "models"
TEMPLATES = Path(__file__).with_name("templates")
# With no template to teach it tools, the model mixes up their tags. This leaves it the choice
# between a call and an answer, and what each says.
_GUIDED = [
    "--grammar",
    r'''root ::= "<tool_call>\n" call "\n</tool_call>" | "It says: " [^\n]+
call ::= "{\"name\": \"" [a-z_]+ "\", \"arguments\": {\"path\": \"" [a-z.]+ "\"}}"''',
]


def _program(name):
    if not ((TOOLS / name).exists() and MODELS.exists()):
        pytest.skip(f"needs {name}: run scripts/fetch_model_servers.py")
    return TOOLS / name


@contextmanager
def llama_server(window, with_tools):
    port = free_port()
    command = [_program("llama-server"), "--model", MODELS / "chat.gguf", "--alias", "m"]
    command += ["--host", "127.0.0.1", "--port", port, "--offline", "--threads", 1, "--parallel", 1]
    command += ["--ctx-size", window, "--temp", 0, "--embeddings", "--pooling", "mean"]
    command += ["--chat-template-file", TEMPLATES / "tools.jinja"] if with_tools else _GUIDED
    origin = f"http://127.0.0.1:{port}"
    with background(command, port):
        wait_for(lambda: httpx.get(f"{origin}/health").is_success)
        yield origin


@contextmanager
def ollama():
    """It has `tools`, `plain` (whose template has no place for tools) and `embedder`."""
    port = free_port()
    address = f"127.0.0.1:{port}"
    # Without OLLAMA_NO_CLOUD it calls its makers as it starts.
    variables = [f"OLLAMA_HOST={address}", "OLLAMA_NO_CLOUD=1"]
    with (
        TemporaryDirectory() as home,
        background(
            ["env", f"HOME={home}", *variables, _program("ollama"), "serve"], port
        ) as process,
        httpx.Client(base_url=f"http://{address}", timeout=60) as client,
    ):
        try:
            chat, embedder = (_upload(client, name) for name in ("chat", "embedder"))
            _create(client, "plain", chat)
            _create(client, "tools", chat, template=(TEMPLATES / "tools.gotmpl").read_text())
            _create(client, "embedder", embedder)
            yield f"http://{address}"
        finally:
            process.terminate()  # So that it ends its runners.
            process.wait()


def _upload(client, name):
    data = (MODELS / f"{name}.gguf").read_bytes()
    digest = f"sha256:{hashlib.sha256(data).hexdigest()}"
    client.post(f"/api/blobs/{digest}", content=data).raise_for_status()
    return {f"{name}.gguf": digest}


def _create(client, model, files, **fields):
    fields |= {"parameters": {"num_thread": 1, "temperature": 0}, "stream": False}
    client.post("/api/create", json={"model": model, "files": files, **fields}).raise_for_status()
