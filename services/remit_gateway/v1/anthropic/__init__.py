"""Anthropic's Messages, as its clients speak it."""

from remit_core.errors import TooLong
from remit_gateway.json_format import Json
from remit_gateway.problems import Problem
from remit_gateway.v1.anthropic.blocks import event
from remit_gateway.v1.anthropic.request import read
from remit_gateway.v1.chat import Format

_ERRORS = {
    401: "authentication_error",
    402: "billing_error",
    403: "permission_error",
    404: "not_found_error",
    413: "request_too_large",
    429: "rate_limit_error",
}


def _model(name: str) -> Json:
    dates = {"created_at": "1970-01-01T00:00:00Z", "lifecycle": "active"}
    return {"type": "model", "id": name, "display_name": name} | dates


def _models(models: list[Json]) -> Json:
    ends = {"first_id": models[0]["id"], "last_id": models[-1]["id"]} if models else {}
    return {"data": models, "has_more": False} | ends


def _error(problem: Problem) -> Json:
    usual = "invalid_request_error" if problem.status < 500 else "api_error"
    # The format has no code for it, so clients look for these words, and then compact.
    start = "prompt is too long: " if isinstance(problem.error, TooLong) else ""
    error = {"type": _ERRORS.get(problem.status, usual), "message": f"{start}{problem.error}"}
    return {"type": "error", "error": error | ({"code": problem.code} if problem.code else {})}


ANTHROPIC = Format(read, _model, _models, _error, event, event({"type": "ping"}))
