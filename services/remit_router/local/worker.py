"""The child process that holds a model.

mistralrs keeps the GIL for as long as a model loads, so no thread could spare the router's event
loop. A child also keeps its logging, its downloads and its crashes to itself.

It speaks JSON lines. It sends `notice`s and then `ready` or `error`. After that each request is
answered by `text`s and then `finish` or `error`. Any new line stops the request before it.
"""

import errno
import os
import queue
import sys
import threading
from pathlib import Path
from typing import Any

import mistralrs
import orjson

from remit_router.local import hub
from remit_router.local.names import DEFAULT, FALLBACK, PREFERRED


class Worker:
    def __init__(self) -> None:
        self._requests: queue.Queue[Any] = queue.Queue()
        self._out = os.fdopen(os.dup(1), "wb")
        os.dup2(2, 1)  # Libraries print.
        threading.Thread(target=self._listen, daemon=True).start()

    def run(self, wanted: str) -> None:
        try:
            name, folder = self._default() if wanted == DEFAULT else (wanted, self._find(wanted))
        except Exception as error:
            self._send(error=_cause(error), during="download")
            return
        self._send(notice={"text": f"Loading {name}."})
        try:
            runner = mistralrs.Runner(
                mistralrs.Which.Plain(model_id=str(folder)),  # type: ignore[arg-type]
                in_situ_quant="Q8_0",
                token_source="none",
            )
        except Exception as error:
            self._send(error=str(error), during="load")
            return
        weights = sum(file.stat().st_size for file in folder.glob("*.safetensors"))
        self._send(ready={"name": name, "window": runner.max_sequence_length(), "weights": weights})
        while True:
            if request := self._requests.get():
                try:
                    self._generate(runner, **request)
                except Exception as error:
                    self._send(number=request["number"], error=str(error), during="reply")

    def _default(self) -> tuple[str, Path]:
        if folder := hub.cached(PREFERRED):
            return PREFERRED, folder
        if folder := hub.cached(FALLBACK):
            why = f"{PREFERRED} is not downloaded"
        else:
            try:
                return PREFERRED, self._find(PREFERRED)
            except Exception as error:
                why = f"{PREFERRED} cannot be downloaded ({_cause(error)})"
        advice = f'To try for it again, set model = "local/{PREFERRED}" in remit.toml.'
        self._send(notice={"text": f"{why}, so the much weaker {FALLBACK} stands in. {advice}"})
        return FALLBACK, folder or self._find(FALLBACK)

    def _find(self, name: str) -> Path:
        if Path(name).is_absolute():
            return Path(name)
        text = f"Downloading {name} from Hugging Face"
        return hub.cached(name) or hub.download(
            name,
            lambda done, total: self._send(notice={"text": text, "done": done, "total": total}),
        )

    def _generate(self, runner: mistralrs.Runner, number: int, **options: Any) -> None:
        request = mistralrs.ChatCompletionRequest(model="default", stream=True, **options)
        chunks: Any = runner.send_chat_completion_request(request)
        for chunk in chunks:
            if not self._requests.empty():
                return  # Dropping the chunks stops the engine.
            [choice] = chunk.choices
            if choice.delta.content:
                self._send(number=number, text=choice.delta.content)
            if choice.finish_reason:
                usage = [chunk.usage.prompt_tokens, chunk.usage.completion_tokens]
                self._send(number=number, finish=choice.finish_reason, usage=usage)
                return
        raise RuntimeError("it stopped early")

    def _listen(self) -> None:
        for line in open(0, "rb", closefd=False):  # noqa: SIM115
            self._requests.put(orjson.loads(line))
        os._exit(0)  # The router is gone.

    def _send(self, **fields: Any) -> None:
        self._out.write(orjson.dumps(fields, option=orjson.OPT_APPEND_NEWLINE))
        self._out.flush()


def _cause(error: BaseException) -> str:
    if (response := getattr(error, "response", None)) is not None:
        return f"the hub answered {response.status_code}"
    if getattr(error, "errno", None) in (errno.ENOSPC, errno.EDQUOT):
        return "the disk is full"
    return str(error).partition("\n")[0] or type(error).__name__


if __name__ == "__main__":
    Worker().run(sys.argv[1])
