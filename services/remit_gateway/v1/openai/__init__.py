"""OpenAI's Chat Completions, as its clients speak it."""

from remit_gateway.json_format import Json, error_body
from remit_gateway.problems import Problem
from remit_gateway.v1.chat import Format
from remit_gateway.v1.openai.answer import event
from remit_gateway.v1.openai.request import read

_ERRORS = {401: "authentication_error", 402: "insufficient_quota", 429: "rate_limit_error"}


def _model(name: str) -> Json:
    return {"id": name, "object": "model", "created": 0, "owned_by": "remit"}


def _models(models: list[Json]) -> Json:
    return {"object": "list", "data": models}


def _error(problem: Problem) -> Json:
    usual = "invalid_request_error" if problem.status < 500 else "server_error"
    error = error_body(problem.error)["error"]
    kind, code = _ERRORS.get(problem.status, usual), problem.code or error["code"]
    return {"error": error | {"type": kind, "code": code, "param": None}}


OPENAI = Format(read, _model, _models, _error, event, b": working\n\n")
