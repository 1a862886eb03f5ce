"""OpenAI's Chat Completions, as its clients speak it."""

from remit_gateway.json_format import Json, error_body
from remit_gateway.problems import Problem
from remit_gateway.v1.chat import Format
from remit_gateway.v1.openai.answer import Completion, event
from remit_gateway.v1.openai.request import read


def _model(name: str) -> Json:
    return {"id": name, "object": "model", "created": 0, "owned_by": "remit"}


def _models(models: list[Json]) -> Json:
    return {"object": "list", "data": models}


def _error(problem: Problem) -> Json:
    body = error_body(problem.error)
    if problem.code:
        body["error"]["code"] = problem.code
    return body


OPENAI = Format(read, Completion, _model, _models, _error, event, b": working\n\n")
