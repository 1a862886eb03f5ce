"""The HTTP routes, the bearer token, and errors in the shape that OpenAI's clients expect."""

import hmac
from urllib.parse import unquote

from fastapi import APIRouter, Depends, FastAPI, Request, Response, WebSocket
from fastapi.exceptions import RequestValidationError
from fastapi.requests import HTTPConnection
from fastapi.responses import JSONResponse
from starlette.exceptions import HTTPException

from remit_core import binding, contracts, errors, presence
from remit_core.errors import RemitError, Unauthenticated
from remit_core.pb import host_pb2
from remit_core.ports import Ports
from remit_gateway import websocket_api
from remit_gateway.completions import Completions
from remit_gateway.json_format import Json, to_json
from remit_gateway.openai_format import error_body

_STATUS = {
    errors.Invalid: 400,
    errors.Unauthenticated: 401,
    errors.Denied: 403,
    errors.NotFound: 404,
    errors.Conflict: 409,
    errors.Failed: 502,
    errors.Unavailable: 503,
    errors.StorageFull: 507,
}


def application(ports: Ports) -> FastAPI:
    app = FastAPI(openapi_url=None)
    token = ports.settings.home.token.encode()

    async def authenticate(connection: HTTPConnection) -> None:
        if not hmac.compare_digest(_bearer(connection).encode(), token):
            raise Unauthenticated.token()

    @app.get("/healthz")
    async def alive() -> Response:
        return JSONResponse({"status": "ok"})

    @app.get("/readyz")
    async def ready() -> Response:
        if missing := await presence.missing(ports.bus):
            return JSONResponse({"status": "waiting", "missing": missing}, 503)
        return JSONResponse({"status": "ok"})

    @app.exception_handler(RemitError)
    async def explain(_: Request, error: RemitError) -> Response:
        status = next((code for kind, code in _STATUS.items() if isinstance(error, kind)), 500)
        # A retry only joins the same turn, so it helps only when that turn's end was not heard.
        headers = {"x-should-retry": "true" if status == 503 else "false"}
        if status == 401:
            headers["www-authenticate"] = "Bearer"
        return JSONResponse(error_body(error), status, headers)

    @app.exception_handler(HTTPException)
    async def refuse(_: Request, error: HTTPException) -> Response:
        return JSONResponse(error_body(errors.Invalid(error.detail)), error.status_code)

    @app.exception_handler(RequestValidationError)
    async def correct(request: Request, error: RequestValidationError) -> Response:
        first = error.errors()[0]
        return await explain(request, errors.Invalid(f"{first['loc'][-1]}: {first['msg']}."))

    methods = websocket_api.Methods(ports.bus, binding.PUBLIC)

    @app.websocket("/ws", dependencies=[Depends(authenticate)])
    async def converse(socket: WebSocket) -> None:
        await websocket_api.Connection(socket, methods).serve()

    completions = Completions(ports)
    v1 = APIRouter(prefix="/v1", dependencies=[Depends(authenticate)])
    v1.add_api_route("/models", completions.list_models)
    v1.add_api_route("/models/agent/{agent}", completions.get_model)
    v1.add_api_route("/chat/completions", completions.create, methods=["POST"])
    app.include_router(v1)
    app.include_router(_host_verbs(ports), dependencies=[Depends(authenticate)])
    return app


def _bearer(connection: HTTPConnection) -> str:
    """A browser cannot set a WebSocket's headers, so it offers the token as a subprotocol."""
    for offer in connection.scope.get("subprotocols", ()):
        if offer.startswith("bearer."):
            return unquote(offer.removeprefix("bearer."))
    scheme, _, given = connection.headers.get("authorization", "").partition(" ")
    return given if scheme.lower() == "bearer" else ""


def _host_verbs(ports: Ports) -> APIRouter:
    verbs, host = APIRouter(), ports.bus.client(contracts.Host)

    @verbs.get("/hostmode")
    async def status() -> Json:
        return to_json(await host.get_host_status(host_pb2.GetHostStatusRequest()))

    @verbs.post("/quiesce")
    async def quiesce(reason: str = "", timeout_seconds: float = 0, abandon: bool = False) -> Json:
        request = host_pb2.QuiesceRequest(
            reason=reason, timeout_seconds=timeout_seconds, abandon=abandon
        )
        return to_json(await host.quiesce(request))

    @verbs.post("/maintenance/tick")
    async def tick() -> Json:
        return to_json(await host.maintain(host_pb2.MaintainRequest()))

    @verbs.post("/resume")
    async def resume(force: bool = False) -> Json:
        return to_json(await host.resume_host(host_pb2.ResumeHostRequest(force=force)))

    return verbs
