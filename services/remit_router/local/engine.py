"""The router's end of a worker."""

import asyncio
import os
import sys
from collections.abc import AsyncGenerator
from contextlib import suppress
from typing import Any, NamedTuple

import orjson

from remit_core.errors import Failed, TooLong
from remit_core.pb.model_pb2 import Notice

# All that a download or an engine needs. Providers' keys and Remit's own stay behind.
_KEPT = {"PATH", "HOME", "LANG", "TMPDIR", "PYTHONPATH", "LD_LIBRARY_PATH", "XDG_CACHE_HOME"}
_KEPT |= {"HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY", "NO_PROXY"}
_KEPT_PREFIXES = ("HF_", "SSL_CERT_", "CUDA_", "RAYON_", "MISTRALRS_")
_ADVICE = {
    "download": "Check its name, the network and the space on disk; a gated model needs HF_TOKEN. "
    "Or set up a provider with `remit init`.",
    "load": "It must be a chat model in safetensors, of a kind that mistralrs knows.",
    "reply": "Start a new conversation, or use another model.",
}


class Loaded(NamedTuple):
    name: str
    window: int  # Tokens.
    weights: int  # Bytes.


class Engine:
    """Hold `lock` while using it: a processor is no faster for writing two replies at once."""

    def __init__(self, wanted: str) -> None:
        self.lock = asyncio.Lock()
        self.loaded = Loaded(wanted, 0, 0)
        self._wanted = wanted
        self._process: asyncio.subprocess.Process | None = None
        self._requests = 0

    async def start(self) -> AsyncGenerator[Notice]:
        if self._process and self._process.returncode is None:
            return
        self._process = await asyncio.create_subprocess_exec(
            # With -P, no file in the user's folder can pass for a module.
            *(sys.executable, "-P", "-m", "remit_router.local.worker", self._wanted),
            stdin=asyncio.subprocess.PIPE,
            stdout=asyncio.subprocess.PIPE,
            stderr=asyncio.subprocess.DEVNULL,
            env=_environment(),
            start_new_session=True,  # Ctrl-C ends a turn, and should not cost the loaded model.
        )
        try:
            while "ready" not in (line := await self._receive()):
                yield Notice(**line["notice"])
        except BaseException:
            await self.aclose()
            raise
        self.loaded = Loaded(**line["ready"])

    async def complete(self, **options: Any) -> AsyncGenerator[dict[str, Any]]:
        self._requests += 1
        self._send({"number": self._requests, **options})
        try:
            while "finish" not in (line := await self._receive()):
                yield line
        except BaseException:
            self._send(None)
            raise
        yield line

    async def aclose(self) -> None:
        process, self._process = self._process, None
        if process:
            with suppress(ProcessLookupError):
                process.kill()
            await process.communicate(b"")

    def _send(self, request: object) -> None:
        if self._process and self._process.stdin and not self._process.stdin.is_closing():
            self._process.stdin.write(orjson.dumps(request, option=orjson.OPT_APPEND_NEWLINE))

    async def _receive(self) -> dict[str, Any]:
        model = f'The local model "{self.loaded.name}"'
        while self._process and self._process.stdout:
            if not (data := await self._process.stdout.readline()):
                break
            line: dict[str, Any] = orjson.loads(data)
            if line.get("number", self._requests) != self._requests:
                continue  # Left over from a reply that was stopped.
            if error := line.get("error"):
                cause, during = " ".join(error.split())[:300].rstrip("."), line["during"]
                if "sequence length is greater" in cause:
                    raise TooLong(
                        f"{model} finds the conversation longer than its "
                        f"{self.loaded.window:,} tokens. {_ADVICE[during]}"
                    )
                raise Failed(f"{model} failed to {during} ({cause}). {_ADVICE[during]}")
            return line
        await self.aclose()
        raise Failed(
            f"{model} stopped suddenly, perhaps for lack of memory. "
            "Try again, or use a smaller model."
        )


def _environment() -> dict[str, str]:
    kept = {
        name: value
        for name, value in os.environ.items()
        if name.upper() in _KEPT or name.startswith(_KEPT_PREFIXES)
    }
    return kept | {"HF_HUB_DISABLE_TELEMETRY": "1"}
