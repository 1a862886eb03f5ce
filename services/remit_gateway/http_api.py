"""The HTTP routes, the bearer token, and errors in the shape that OpenAI's clients expect."""

import hmac

from fastapi import APIRouter, Depends, FastAPI, Request, Response
from fastapi.responses import JSONResponse
from starlette.exceptions import HTTPException

from remit_core import errors, presence
from remit_core.errors import RemitError, Unauthenticated
from remit_core.ports import Ports
from remit_gateway.completions import Completions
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

    async def authenticate(request: Request) -> None:
        scheme, _, given = request.headers.get("authorization", "").partition(" ")
        if scheme.lower() != "bearer" or not hmac.compare_digest(given.encode(), token):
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

    completions = Completions(ports)
    v1 = APIRouter(prefix="/v1", dependencies=[Depends(authenticate)])
    v1.add_api_route("/models", completions.list_models)
    v1.add_api_route("/models/agent/{agent}", completions.get_model)
    v1.add_api_route("/chat/completions", completions.create, methods=["POST"])
    app.include_router(v1)
    return app
