"""Google's Gemini API."""

import re
from urllib.parse import quote

from remit_core.pb.router_pb2 import EmbedRequest, EmbedResponse, Setup
from remit_core.presets import PRESETS
from remit_router.hosted import vectors
from remit_router.hosted.endpoint import Endpoint
from remit_router.hosted.gemini_request import GeminiRequest, path_of
from remit_router.hosted.wire import Report, Request, Target, Wire
from remit_router.model import Traits

_MOST_PAGES = 10
_MOST_INPUTS = 100  # In one request for embeddings.


class GeminiWire(Wire):
    probe_path = f"{path_of(PRESETS['gemini'].default_model)}:generateContent"

    def base_path(self, configured: str) -> str:
        path = configured.removesuffix("/models")
        return path if re.search(r"/v\d\w*$", path) else f"{path}/v1beta"

    def headers(self, key: str) -> dict[str, str]:
        return {"x-goog-api-key": key} if key else {}

    def open(self, target: Target, setup: Setup) -> Request:
        return GeminiRequest(target, setup)

    async def models(self, endpoint: Endpoint) -> list[str]:
        names, after = [], ""
        for _ in range(_MOST_PAGES):
            page = await endpoint.get(f"/models?pageSize=1000{after}")
            names += [row["name"].removeprefix("models/") for row in page.get("models") or ()]
            if not (token := page.get("nextPageToken")):
                break
            after = f"&pageToken={quote(token, safe='')}"
        return names

    async def report(self, endpoint: Endpoint, model: str) -> Report:
        row = await endpoint.get(path_of(model))
        quirks = {"largest_limit": int(row.get("outputTokenLimit") or 0)}
        quirks |= {"reasons": True} if row.get("thinking") else {}
        return Report(Traits(int(row.get("inputTokenLimit") or 0)), quirks=quirks)

    async def embed(self, endpoint: Endpoint, model: str, request: EmbedRequest) -> EmbedResponse:
        fields = vectors.passed_on(request, endpoint)
        fields["model"] = f"models/{model.removeprefix('models/')}"
        if request.dimensions:
            fields["outputDimensionality"] = request.dimensions
        each = [fields | {"content": {"parts": [{"text": text}]}} for text in request.inputs]
        found, tokens = [], 0
        for start in range(0, len(each), _MOST_INPUTS):
            batch = {"requests": each[start : start + _MOST_INPUTS]}
            answer = await endpoint.post(f"{path_of(model)}:batchEmbedContents", batch)
            found += [embedding["values"] for embedding in answer["embeddings"]]
            tokens += answer.get("usageMetadata", {}).get("promptTokenCount", 0)
        return vectors.embedded(request, found, tokens)
