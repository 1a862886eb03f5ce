"""A typed function as a tool: its schema from its signature, its result from its value."""

import inspect
import logging
import threading
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Annotated, Any, TypedDict, TypeVar, Unpack, get_origin, get_type_hints, overload

import docstring_parser
import orjson
from pydantic import Field, PydanticUserError, TypeAdapter, ValidationError
from pydantic.json_schema import GenerateJsonSchema
from pydantic_core import to_json

from remit import callbacks
from remit.pictures import Image
from remit_core.errors import Invalid
from remit_core.pb import model_pb2 as pb
from remit_core.pb.tools_pb2 import Call, InvokeResponse

log = logging.getLogger(__name__)

Function = TypeVar("Function", bound=Callable[..., Any])
_MARK = "__remit_tool__"
# Well under what one gRPC message takes: going over that would cut the module off.
RESULT_BYTES = 32_000_000


class ToolError(Exception):
    """Fails a call with this message for the model, and logs nothing."""


@dataclass(frozen=True)
class ToolContext:
    """A tool gets it through a parameter of this type, which the model never sees."""

    conversation: str
    agent: str
    # The same when a retry-safe call is made again, so it serves as an idempotency key.
    call_id: str
    workspace: str
    # A thread cannot be interrupted, so a long sync function should look at this.
    cancelled: threading.Event = field(default_factory=threading.Event)


class ToolOptions(TypedDict, total=False):
    name: str
    description: str
    # It changes nothing, so it runs without asking, and in plan mode.
    read_only: bool
    # Running it twice does no harm, so a call that was interrupted is made again.
    retry_safe: bool
    # The `str` parameters that name a file. A name such as ".env" then always asks.
    paths: Sequence[str]


@overload
def tool(function: Function, /, **options: Unpack[ToolOptions]) -> Function: ...
@overload
def tool(**options: Unpack[ToolOptions]) -> Callable[[Function], Function]: ...
def tool(function: Any = None, /, **options: Unpack[ToolOptions]) -> Any:
    """Marks a function, or a method of a module, as a tool. It can still be called as before."""
    if unknown := options.keys() - ToolOptions.__annotations__:
        known = ", ".join(ToolOptions.__annotations__)
        raise TypeError(f"@tool has no option {min(unknown)}. It has {known}.")
    if function is None:
        return partial(tool, **options)
    if not inspect.isfunction(function):
        raise TypeError('@tool goes on a `def`. For another name, write @tool(name="...").')
    setattr(function, _MARK, options)
    return function


def marked_methods(owner: object) -> list[Callable[..., Any]]:
    members = inspect.getmembers(type(owner), lambda member: hasattr(member, _MARK))
    return [getattr(owner, name) for name, _ in members]


def name_of(function: Callable[..., Any]) -> str:
    if not inspect.isroutine(function):
        raise Invalid(f"A tool is a function or a method, and {function!r} is neither.")
    return str(getattr(function, _MARK, {}).get("name") or function.__name__)


class FunctionTool:
    def __init__(self, function: Callable[..., Any]) -> None:
        name = name_of(function)
        options: ToolOptions = getattr(function, _MARK, ToolOptions())
        self._function = function
        try:
            hints = get_type_hints(function, include_extras=True)
            self._contexts = [key for key in hints if hints[key] in _CONTEXT_TYPES]
            parameters = inspect.signature(function).parameters.values()
            self._arguments = _adapter(
                [p for p in parameters if p.name not in self._contexts], hints
            )
            schema = self._arguments.json_schema(schema_generator=_Untitled)
        except (NameError, PydanticUserError, TypeError) as error:
            reason = str(error).splitlines()[0]
            raise Invalid(f"The parameters of {name} cannot be put to a model: {reason}") from None

        docstring = docstring_parser.parse(inspect.getdoc(function) or "")
        properties = schema["properties"]
        for said in docstring.params:
            if said.description and said.arg_name in properties:
                properties[said.arg_name].setdefault("description", said.description)
        for path in options.get("paths", ()):
            if properties.get(path, {}).get("type") != "string":
                raise Invalid(f'`paths` names "{path}", which is no `str` parameter of {name}.')
        self.tool = pb.Tool(
            name=name,
            description=options.get("description") or (docstring.description or "").strip(),
            input_schema=orjson.dumps(schema).decode(),
            effect=pb.EFFECT_HARMLESS if options.get("read_only") else pb.EFFECT_UNSPECIFIED,
            retry_safe=options.get("retry_safe", False),
            path_arguments=options.get("paths", ()),
        )

    async def run(self, call: Call) -> InvokeResponse:
        caller = call.caller
        context = ToolContext(caller.conversation, caller.agent, call.id, call.workspace)
        try:
            arguments = self._parse(call.arguments) | dict.fromkeys(self._contexts, context)
            value = await callbacks.invoke(self._function, **arguments)
        except ToolError as error:
            return failure(str(error))
        except (Exception, SystemExit) as error:
            log.exception("The tool %s failed.", self.tool.name)
            return failure(callbacks.describe(error))
        except BaseException:
            context.cancelled.set()
            raise
        try:
            return _result(value)
        except Exception as error:  # To call that a failure would invite the model to repeat it.
            log.exception("The result of the tool %s cannot be shown.", self.tool.name)
            text = f"The tool ran, but its result cannot be shown. {callbacks.describe(error)}"
            return InvokeResponse(outcome=pb.OUTCOME_OK, text=text)

    def _parse(self, arguments: str) -> dict[str, Any]:
        try:
            return self._arguments.validate_json(arguments)
        except ValidationError as error:
            faults = (f"{'.'.join(map(str, e['loc']))}: {e['msg']}" for e in error.errors()[:5])
            raise ToolError(f"The arguments were refused: {'; '.join(faults)}.") from None


def failure(text: str) -> InvokeResponse:
    return InvokeResponse(outcome=pb.OUTCOME_FAILED, text=text.encode(errors="replace").decode())


_CONTEXT_TYPES = (ToolContext, ToolContext | None)


class _Untitled(GenerateJsonSchema):
    """A title that repeats a name only costs tokens."""

    def field_title_should_be_set(self, schema: object) -> bool:
        return False


def _adapter(
    parameters: Iterable[inspect.Parameter], hints: dict[str, Any]
) -> TypeAdapter[dict[str, Any]]:
    """Validates arguments for these parameters, and calls nothing."""

    def arguments(**given: Any) -> dict[str, Any]:
        return given

    named = []
    for parameter in parameters:
        if parameter.kind not in (parameter.POSITIONAL_OR_KEYWORD, parameter.KEYWORD_ONLY):
            raise TypeError(f"{parameter} is not one parameter that can be given by name.")
        named.append(parameter.replace(kind=parameter.KEYWORD_ONLY))
    vars(arguments)["__signature__"] = inspect.Signature(named)
    arguments.__annotations__ = {p.name: _described(hints.get(p.name, Any)) for p in named}
    return TypeAdapter(arguments)  # type: ignore[arg-type]


def _described(hint: Any) -> Any:
    """Takes the text in `Annotated[int, "..."]` as a description."""
    for note in hint.__metadata__ if get_origin(hint) is Annotated else ():
        if isinstance(note, str):
            return Annotated[hint, Field(description=note)]
    return hint


def _result(value: object) -> InvokeResponse:
    mixed = isinstance(value, list | tuple) and any(isinstance(one, Image) for one in value)
    parts: Any = value if mixed else [value]
    result = InvokeResponse(
        outcome=pb.OUTCOME_OK,
        text="\n".join(_text(part) for part in parts if not isinstance(part, Image)),
        images=[part.message for part in parts if isinstance(part, Image)],
    )
    if result.ByteSize() > RESULT_BYTES:
        raise ValueError("It is far too large.")
    return result


def _text(value: object) -> str:
    if isinstance(value, str | Path):
        return str(value).encode(errors="replace").decode()
    return "Done." if value is None else to_json(value).decode()
