"""The HTTP routes. Those under /v1 bypass FastAPI, which would double what a request costs."""

from fastapi import APIRouter, Depends, FastAPI, Request, Response, WebSocket
from fastapi.exceptions import RequestValidationError
from fastapi.requests import HTTPConnection
from fastapi.responses import JSONResponse
from starlette.exceptions import HTTPException
from starlette.types import ASGIApp, Receive, Scope, Send

from remit_core import binding, contracts, errors, presence
from remit_core.errors import RemitError
from remit_core.pb import host_pb2
from remit_core.ports import Ports
from remit_gateway import websocket_api
from remit_gateway.authentication import check_token
from remit_gateway.json_format import Json, error_body, to_json
from remit_gateway.problems import Problem
from remit_gateway.v1.api import Api


def application(ports: Ports) -> ASGIApp:
    v1, others = Api(ports), _other_routes(ports)

    async def route(scope: Scope, receive: Receive, send: Send) -> None:
        app = v1 if scope["type"] == "http" and scope["path"].startswith("/v1/") else others
        await app(scope, receive, send)

    return route


def _other_routes(ports: Ports) -> FastAPI:
    app = FastAPI(openapi_url=None)
    token = ports.settings.home.token.encode()

    async def authenticate(connection: HTTPConnection) -> None:
        check_token(token, connection.headers, connection.scope.get("subprotocols", ()))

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
        problem = Problem.of(error)
        return JSONResponse(error_body(error), problem.status, problem.headers)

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

    app.include_router(_host_verbs(ports), dependencies=[Depends(authenticate)])
    return app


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
