"""Ollama's own API, which unlike its OpenAI-style one can set the context window."""

import os
import re

from remit_core.pb.router_pb2 import EmbedRequest, EmbedResponse, Setup
from remit_router.hosted import vectors
from remit_router.hosted.draft import Json
from remit_router.hosted.endpoint import Endpoint
from remit_router.hosted.ollama_request import SMALLEST_WINDOW, OllamaRequest
from remit_router.hosted.wire import Report, Request, Target, Wire
from remit_router.model import Traits

# A window depends on the model alone, since Ollama loads a model again whenever it changes.
_WINDOWS = (32_768, 16_384)
_CACHE_BYTES = 3 * 2**30


class OllamaWire(Wire):
    probe_path = OllamaRequest.path

    def base_path(self, configured: str) -> str:
        return re.sub(r"/(v1|api(/chat)?)$", "", configured) + "/api"

    def open(self, target: Target, setup: Setup) -> Request:
        return OllamaRequest(target, setup)

    async def models(self, endpoint: Endpoint) -> list[str]:
        return [str(row["name"]) for row in (await endpoint.get("/tags"))["models"] or ()]

    async def report(self, endpoint: Endpoint, model: str) -> Report:
        shown = await endpoint.post("/show", {"model": model})
        info = shown.get("model_info") or {}
        family = info.get("general.architecture") or ""
        shape = {key.removeprefix(f"{family}."): value for key, value in info.items()}
        trained = shape.get("context_length") or 0
        if remote := bool(shown.get("remote_host")) or model.endswith((":cloud", "-cloud")):
            window = trained
        else:
            window = _chosen(endpoint.account.section.body, shown) or _affordable(shape)
        can = shown.get("capabilities") or ["tools", "vision"]  # An old server does not say.
        quirks: Json = {"reasons": "thinking" in can}
        quirks |= {} if "vision" in can else {"refuses": ("images",)}
        traits = Traits(int(min(window, trained or window)), "tools" in can)
        return Report(traits, family, quirks=quirks, remote=remote)

    async def embed(self, endpoint: Endpoint, model: str, request: EmbedRequest) -> EmbedResponse:
        fields: Json = {"truncate": False} | vectors.passed_on(request, endpoint)
        fields |= {"dimensions": request.dimensions} if request.dimensions else {}
        answer = await endpoint.post(
            "/embed", fields | {"model": model, "input": [*request.inputs]}
        )
        return vectors.embedded(request, answer["embeddings"], answer.get("prompt_eval_count", 0))


def _chosen(body: Json, shown: Json) -> int:
    """By the owner: in Remit's settings, in the model's Modelfile, or for the whole server."""
    in_file = re.search(r"^num_ctx\s+(\d+)", shown.get("parameters") or "", re.MULTILINE)
    choices = (
        body.get("options", {}).get("num_ctx"),
        in_file and in_file[1],
        os.environ.get("OLLAMA_CONTEXT_LENGTH"),
    )
    return next((int(choice) for choice in map(str, choices) if choice.isdecimal()), 0)


def _affordable(shape: Json) -> int:
    """By the memory that keys and values take, at two bytes a number."""

    def size(name: str) -> int:
        value = shape.get(name) or 0
        return int(max(value) if isinstance(value, list) else value)  # One for each layer.

    heads = size("attention.head_count") or 1
    width = size("attention.key_length") or size("embedding_length") // heads
    token = 4 * size("block_count") * (size("attention.head_count_kv") or heads) * width
    return next((n for n in _WINDOWS if 0 < n * token <= _CACHE_BYTES), SMALLEST_WINDOW)
