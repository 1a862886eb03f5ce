from collections.abc import AsyncGenerator, Iterable
from contextlib import aclosing

from remit_core.pb import model_pb2 as pb
from remit_core.pb.parser_pb2 import End
from remit_core.pb.router_pb2 import ConverseRequest, Setup
from remit_router.local import prompt, rails
from remit_router.local.engine import Engine
from remit_router.model import Piece

DEFAULT_TOKEN_LIMIT = 1024
TINY_BYTES = 2 * 10**9  # Of weights: about a billion parameters.


class LocalModel:
    def __init__(self, provider: str, engine: Engine, setup: Setup) -> None:
        self._provider = provider
        self._engine = engine
        self._setup = setup

    @property
    def name(self) -> str:
        return f"{self._provider}/{self._engine.loaded.name}"

    def encode(self, messages: Iterable[pb.Message], previous: str) -> bytes:
        # Protobuf messages that are joined parse as one, with their lists joined.
        return ConverseRequest(messages=messages).SerializeToString()

    async def generate(self, history: bytes) -> AsyncGenerator[Piece | pb.Notice]:
        messages = ConverseRequest.FromString(history).messages
        async with self._engine.lock:
            async with aclosing(self._engine.start()) as notices:
                async for notice in notices:
                    yield notice
            window = self._setup.context_window or self._engine.loaded.window
            # A token is about four characters, so this is about a quarter of the window.
            chat = prompt.chat(self._setup, messages, longest_result=window)
            tools, tiny = self._setup.tools, self._engine.loaded.weights < TINY_BYTES
            needed = rails.called_for(messages, tools) if tiny else []
            first = prompt.grammar(needed or tools, may_answer=not needed)
            for grammar in (first, prompt.grammar((), may_answer=True)):
                async with aclosing(self._write(chat, grammar if tools else None)) as pieces:
                    async for piece in pieces:
                        if piece.end and rails.repeats(piece.end.calls, messages, whole_turn=tiny):
                            break  # It is going round in circles, so have it answer instead.
                        yield piece
                    else:
                        return

    async def _write(self, chat: prompt.Chat, grammar: str | None) -> AsyncGenerator[Piece]:
        lines = self._engine.complete(
            messages=chat,
            grammar=grammar,
            grammar_type="lark" if grammar else None,
            max_tokens=self._setup.max_output_tokens or DEFAULT_TOKEN_LIMIT,
            temperature=0,
            enable_thinking=False,
        )
        held, answering = "", not grammar
        async with aclosing(lines):
            async for line in lines:
                held += line.get("text", "")
                if not answering and held.startswith(prompt.ANSWER):
                    held, answering = held.removeprefix(prompt.ANSWER), True
                if answering and held:
                    yield Piece(held)
                    held = ""
        name, _, arguments = held.removeprefix(prompt.CALL).partition(" ")
        calls = [pb.ToolCall(name=name, arguments=arguments)] if arguments else []
        finish = pb.FINISH_LENGTH if line["finish"] == "length" else pb.FINISH_COMPLETE
        usage = pb.Usage(input_tokens=line["usage"][0], output_tokens=line["usage"][1])
        yield Piece(end=End(calls=calls, finish=finish), usage=usage)
