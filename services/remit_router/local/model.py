from collections.abc import AsyncGenerator, Iterable, Sequence
from contextlib import aclosing

from remit_core.errors import Rejected
from remit_core.pb import model_pb2 as pb
from remit_core.pb.parser_pb2 import End
from remit_core.pb.router_pb2 import ConverseRequest, Options, Setup
from remit_router.history import alternating, kind_of, without_images
from remit_router.local import prompt, rails
from remit_router.local.engine import Engine
from remit_router.local.grammar import ANSWER, CALL
from remit_router.model import History, Piece, appended

DEFAULT_TOKEN_LIMIT = 1024
TINY_BYTES = 2 * 10**9  # Of weights: about a billion parameters.


class LocalModel:
    encoding = "local"

    def __init__(self, provider: str, engine: Engine, setup: Setup) -> None:
        _refuse_essential([setup.client.native, *(tool.native for tool in setup.tools)])
        self._provider = provider
        self._engine = engine
        self._setup = prompt.simplified(setup)

    @property
    def name(self) -> str:
        return f"{self._provider}/{self._engine.loaded.name}"

    def extend(self, history: History, messages: Sequence[pb.Message]) -> History:
        _refuse_essential(message.native for message in messages)
        if not (mended := alternating(messages, history.last_kind)):
            return history
        # Protobuf messages that are joined parse as one, with their lists joined.
        more = ConverseRequest(messages=map(without_images, mended)).SerializeToString()
        return History(appended(history.chunks, more), kind_of(mended[-1]))

    async def generate(
        self, history: History, token_limit: int
    ) -> AsyncGenerator[Piece | pb.Notice]:
        messages = ConverseRequest.FromString(b"".join(history.chunks)).messages
        async with self._engine.lock:
            async with aclosing(self._engine.start()) as notices:
                async for notice in notices:
                    yield notice
            window = self._setup.context_window or self._engine.loaded.window
            tiny = self._engine.loaded.weights < TINY_BYTES
            prompts = prompt.for_tiny_model if tiny else prompt.for_small_model
            # A token is about four characters, so a result may take a quarter of the window.
            *tries, last = prompts(self._setup, messages, longest=window)
            for attempt in (*tries, last):
                answered = False
                async with aclosing(self._write(attempt, token_limit)) as pieces:
                    async for piece in pieces:
                        if piece.end is None:
                            answered = True
                            yield piece
                        elif answered or attempt is last or rails.is_new(piece.end.calls, messages):
                            yield piece
                            return

    async def _write(self, attempt: prompt.Prompt, token_limit: int) -> AsyncGenerator[Piece]:
        # A call is always written with the likeliest words, and to its end.
        options = Options() if attempt.grammar else self._setup.options
        lines = self._engine.complete(
            # No text may pass for one of the chat template's own tokens.
            messages=[
                {"role": r, "content": text.replace("<|", "< |")} for r, text in attempt.turns
            ],
            grammar=attempt.grammar,
            grammar_type="lark" if attempt.grammar else None,
            max_tokens=token_limit or DEFAULT_TOKEN_LIMIT,
            temperature=options.temperature
            if options.HasField("temperature")
            else attempt.temperature,
            top_p=options.top_p if options.HasField("top_p") else None,
            stop_seqs=list(options.stop) or None,
            enable_thinking=False,
        )
        held, answering = "", not attempt.grammar
        async with aclosing(lines):
            async for line in lines:
                held += line.get("text", "")
                if not answering and held.startswith(ANSWER):
                    held, answering = held.removeprefix(ANSWER), True
                if answering and held:
                    yield Piece(held)
                    held = ""
        name, _, arguments = held.removeprefix(CALL).partition(" ")
        calls = [pb.ToolCall(name=name, arguments=arguments)] if arguments else []
        finish = pb.FINISH_LENGTH if line["finish"] == "length" else pb.FINISH_COMPLETE
        usage = pb.Usage(input_tokens=line["usage"][0], output_tokens=line["usage"][1])
        yield Piece(end=End(calls=calls, finish=finish), usage=usage)


def _refuse_essential(natives: Iterable[pb.Native]) -> None:
    if lost := next((native.essential for native in natives if native.essential), ""):
        raise Rejected(f"The local model cannot be sent {lost}. Use another model.")
