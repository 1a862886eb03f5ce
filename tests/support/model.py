"""An OpenAI-style server that says what each test tells it to, and keeps what it was sent."""

import json
import threading
import uuid
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

KEY = "sk-test-0123456789abcdef"
# What the router puts in so that the two sides take turns.
FILLERS = ("(no reply)", "(waiting for the images of these results)")


@dataclass
class Reply:
    pieces: tuple = ()
    calls: tuple = ()
    status: int = 200
    # When given, the reply stops after its first piece until this is set.
    held_until: threading.Event | None = None


def says(*pieces, held_until=None):
    return Reply(pieces, held_until=held_until)


def calls(tool, **arguments):
    return Reply(calls=((tool, arguments),))


def together(*replies):
    return Reply(sum((r.pieces for r in replies), ()), sum((r.calls for r in replies), ()))


@dataclass
class Script:
    """Its task is the user message that selects it. Its Nth reply answers the Nth step."""

    replies: list
    task: str = field(default_factory=lambda: f"task {uuid.uuid4().hex}")
    requests: list = field(default_factory=list)

    @property
    def results(self):
        """The tool results in the latest request."""
        return [m["content"] for m in self.requests[-1]["messages"] if m["role"] == "tool"]


class ScriptedModel(ThreadingHTTPServer):
    request_queue_size = 128

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.scripts = {}
        threading.Thread(target=self.serve_forever, args=(0.05,), daemon=True).start()

    def script(self, *replies):
        script = Script(list(replies))
        self.scripts[script.task] = script
        return script

    def script_for(self, messages):
        """That of the latest task, and the number of replies that it has had."""
        if "<transcript>" in str(messages[-1]["content"]):
            return Script([says("A summary.")]), 0
        steps = 0
        for message in reversed(messages):
            content = message["content"] or ""
            steps += message["role"] == "assistant" and content not in FILLERS
            text = content if isinstance(content, str) else content[0].get("text", "")
            for line in reversed(text.splitlines()) if message["role"] == "user" else ():
                if script := self.scripts.get(line.removeprefix("> ")):
                    return script, steps
        raise LookupError("no task in the request")

    def handle_error(self, request, client_address):
        pass  # Tests kill the client in mid-reply.


def history_fault(messages):
    """What a strict provider would refuse."""
    open_calls = []
    for message in messages:
        if message["role"] == "tool":
            if not open_calls or open_calls.pop(0) != message["tool_call_id"]:
                return "a result without its call"
        elif open_calls:
            return "a call without its result"
        else:
            open_calls = [call["id"] for call in message.get("tool_calls") or ()]
    return "a call without its result" if open_calls else None


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        if self._authorised():
            self._send(200, {"data": [{"id": "scripted"}]})

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["content-length"])))
        if not self._authorised():
            return
        if body["model"] != "scripted":
            return self._refuse(404, f"The model `{body['model']}` does not exist")
        if fault := history_fault(body["messages"]):
            return self._refuse(400, fault)
        script, steps = self.server.script_for(body["messages"])
        script.requests.append(body)
        reply = script.replies[steps]
        if reply.status != 200:
            return self._refuse(reply.status, "scripted failure")
        self._stream(reply)

    def log_message(self, *_):
        pass

    def _authorised(self):
        given = self.headers["authorization"]
        return given == f"Bearer {KEY}" or self._refuse(401, f"Incorrect API key: {given}")

    def _refuse(self, status, message):
        self._send(status, {"error": {"message": message}})

    def _send(self, status, body):
        self._begin(status, "application/json")
        self.wfile.write(json.dumps(body).encode())

    def _begin(self, status, kind):
        self.send_response(status)
        self.send_header("content-type", kind)
        self.end_headers()

    def _stream(self, reply):
        def send(delta, finish=None, **rest):
            choice = {"index": 0, "delta": delta, "finish_reason": finish}
            self.wfile.write(f"data: {json.dumps({'choices': [choice], **rest})}\n\n".encode())

        self._begin(200, "text/event-stream")
        for piece in reply.pieces:
            send({"content": piece})
            if reply.held_until:
                reply.held_until.wait(60)
        for index, (name, arguments) in enumerate(reply.calls):
            function = {"name": name, "arguments": json.dumps(arguments)}
            send({"tool_calls": [{"index": index, "id": f"call_{index}", "function": function}]})
        usage = {"prompt_tokens": 10, "completion_tokens": 3}
        send({}, "tool_calls" if reply.calls else "stop", usage=usage)
        self.wfile.write(b"data: [DONE]\n\n")
