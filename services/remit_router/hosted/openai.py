"""OpenAI's API, as OpenAI and its many imitators offer it."""

import orjson

from remit_core.pb.router_pb2 import EmbedRequest, EmbedResponse, Setup
from remit_router.hosted import reports, vectors
from remit_router.hosted.chat import ChatRequest
from remit_router.hosted.chat_draft import read_usage
from remit_router.hosted.draft import Json
from remit_router.hosted.endpoint import Endpoint
from remit_router.hosted.wire import Report, Request, Target, Wire, reasons


class OpenAIWire(Wire):
    probe_path = ChatRequest.path

    def base_path(self, configured: str) -> str:
        return configured.removesuffix(ChatRequest.path).removesuffix("/responses")

    def open(self, target: Target, setup: Setup) -> Request:
        when = target.quirks.responses
        if when == "always" or (when == "for_tools" and setup.tools and reasons(target, setup)):
            from remit_router.hosted.responses import ResponsesRequest

            return ResponsesRequest(target, setup)
        return ChatRequest(target, setup)

    async def models(self, endpoint: Endpoint) -> list[str]:
        return [str(row["id"]) for row in reports.rows(await endpoint.get("/models"))]

    async def report(self, endpoint: Endpoint, model: str) -> Report:
        return await reports.of_listed(endpoint, await endpoint.get("/models"), model)

    async def embed(self, endpoint: Endpoint, model: str, request: EmbedRequest) -> EmbedResponse:
        client, provider = request.client, endpoint.account.behaves_as
        fields: Json = {"input": list(request.inputs)}
        if request.dimensions:
            renamed = provider in ("voyage", "mistral")
            fields["output_dimension" if renamed else "dimensions"] = request.dimensions
        if provider in ("openai", "voyage"):  # A quarter of the bytes, but not all servers have it.
            fields["encoding_format"] = "base64"
        fields |= orjson.loads(client.unknown_fields or b"{}")
        fields |= orjson.loads(client.native.json or b"{}")
        answer = await endpoint.post("/embeddings", fields | {"model": model})
        rows = sorted(answer["data"], key=lambda row: row.get("index") or 0)
        response = vectors.embedded(request, [row["embedding"] for row in rows], 0)
        counts = answer.get("usage") or {}
        read_usage({"prompt_tokens": counts.get("total_tokens")} | counts, response.usage)
        return response
