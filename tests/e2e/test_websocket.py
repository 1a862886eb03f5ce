"""The public API, through a real WebSocket client."""

import json
import threading
import uuid
from urllib.parse import quote

import pytest
from websockets.exceptions import ConnectionClosed, InvalidStatus
from websockets.sync.client import connect

from remit_core import binding, contracts
from tests.support.deployment import TOKEN
from tests.support.model import calls, says

AUTHORIZED = {"authorization": f"Bearer {TOKEN}"}


class Client:
    def __init__(self, socket):
        self.socket, self._unread = socket, []

    def send(self, **frame):
        self.socket.send(json.dumps(frame))

    def receive(self, call_id):
        while not (frame := next((f for f in self._unread if f["id"] == call_id), None)):
            self._unread.append(json.loads(self.socket.recv(60)))
        self._unread.remove(frame)
        return frame

    def rest(self, call_id):
        frames = [self.receive(call_id)]
        while not frames[-1]["done"]:
            frames.append(self.receive(call_id))
        return frames

    def call(self, method, **request):
        """The call's last frame that has a response or an error."""
        self.send(id=method, method=method, request=request)
        return [frame for frame in self.rest(method) if frame.keys() - {"id", "done"}][-1]

    def start_turn(self, call_id, **request):
        """Returns once the model has begun to write."""
        self.send(id=call_id, method="Gateway.Run", request=request)
        accepted = self.receive(call_id)["response"]["update"]["accepted"]
        while "delta" not in self.receive(call_id)["response"]["update"]:
            pass
        return accepted["conversation"]


def dial(server, path="/ws", **options):
    return connect(f"ws://{server.http}{path}", proxy=None, **options)


@pytest.fixture
def client(server):
    with dial(server, additional_headers=AUTHORIZED) as socket:
        yield Client(socket)


def result_of(frame):
    return frame["response"]["update"]["result"]


def test_a_turn_streams_while_other_calls_come_and_go(client, model):
    held = threading.Event()
    slow, quick = model.script(says("Hel", "lo", held_until=held)), model.script(says("Hi"))

    client.start_turn(7, text=slow.task)
    meanwhile = client.call("remit.gateway.v1.GatewayService/Run", text=quick.task)
    held.set()
    *updates, last = client.rest(7)

    assert result_of(meanwhile)["text"] == "Hi"
    assert updates[0]["response"]["update"]["delta"]["text"] == "lo"
    assert result_of(updates[-1])["text"] == "Hello"
    assert last == {"id": 7, "done": True}


def test_neither_cancelling_nor_hanging_up_stops_a_turn(server, client, model):
    held = threading.Event()
    cancelled, left = (model.script(says("Hel", "lo", held_until=held)) for _ in range(2))

    conversations = [client.start_turn(1, text=cancelled.task)]
    client.send(id=1, cancel=True)
    ending = client.rest(1)[-1]
    with dial(server, additional_headers=AUTHORIZED) as other:
        conversations.append(Client(other).start_turn(1, text=left.task))
    held.set()
    results = [result_of(client.call("Gateway.Resume", conversation=c)) for c in conversations]

    assert ending["error"]["type"] == "cancelled"
    assert [(r["status"], r["text"]) for r in results] == [("STATUS_DONE", "Hello")] * 2
    assert len(cancelled.requests) == len(left.requests) == 1


def test_an_abort_on_the_same_socket_does_stop_it(client, model):
    held = threading.Event()
    conversation = client.start_turn(1, text=model.script(says("Hel", "lo", held_until=held)).task)

    client.call("Gateway.Abort", conversation=conversation)
    result = result_of(client.rest(1)[-2])
    held.set()

    assert result["status"] == "STATUS_ABORTED"


def test_a_conversation_is_followed_undone_and_deleted(client, model):
    name, script = uuid.uuid4().hex, model.script(says("Hello"))
    follow = {"conversation": name, "from_now": True}
    client.send(id="events", method="Recorder.FollowEvents", request=follow)
    client.receive("events")

    client.call("Gateway.Run", conversation=name, text=script.task, result_only=True)
    undone = client.call("Branches.ChangeBranch", conversation=name, undo=1)["response"]
    while "branch_moved" not in (entry := client.receive("events")["response"]["entry"])["event"]:
        pass
    [inference] = client.call("Recorder.ListInferences", conversation=name)["response"].values()
    deleted = client.call("Recorder.DeleteConversation", conversation=name)["response"]

    assert [glimpse["text"] for glimpse in undone["removed"]] == [script.task, "Hello"]
    assert entry["envelope"]["parent"] == undone["at"]
    assert inference["reply"]["text"] == "Hello"
    assert deleted == {"conversations": [name]}


def test_a_module_attaches_by_a_two_way_stream(client, model):
    name = f"clock{uuid.uuid4().hex[:8]}"
    tool = {"name": name, "input_schema": '{"type": "object"}', "effect": "EFFECT_HARMLESS"}
    script = model.script(calls(name), says("It is noon."))

    client.send(id="m", method="Modules.Attach", request={"hello": {"name": name, "tools": [tool]}})
    assert "welcome" in client.receive("m")["response"]
    client.send(id=1, method="Gateway.Run", request={"text": script.task})
    number = client.receive("m")["response"]["number"]
    result = {"outcome": "OUTCOME_OK", "text": "12:00"}
    client.send(id="m", request={"number": number, "result": result})
    client.rest(1)
    client.send(id="m", done=True)

    assert client.rest("m")[-1] == {"id": "m", "done": True}
    assert script.results == ["12:00"]


def test_every_public_method_is_listed_and_no_other_is_served(client):
    listed = {row["name"]: row for row in client.call("ListMethods")["response"]["methods"]}
    private = client.call("remit.vault.v1.VaultService/GetSecret", name="model-key")

    assert {name.split(".")[0] for name in listed} == {c.__name__ for c in binding.PUBLIC}
    assert contracts.Vault not in binding.PUBLIC
    assert listed["Gateway.Run"]["gives_stream"]
    assert "text" in listed["Gateway.Run"]["request_fields"]
    assert private["error"]["type"] == "not_found"


@pytest.mark.parametrize(
    ("frame", "call_id", "kind", "words"),
    [
        ("hello", None, "invalid", "A frame looks like"),
        ('{"method": "Gateway.Run"}', None, "invalid", "id: Field required"),
        ('{"id": 1, "method": "Gateway.Run", "params": {}}', None, "invalid", "params"),
        ('{"id": 1, "request": {}}', 1, "invalid", "name a method"),
        ('{"id": 1, "method": "Run"}', 1, "not_found", "Did you mean Gateway.Run?"),
        ('{"id": 1, "method": "Gateway.Run", "request": {"txet": ""}}', 1, "invalid", "txet"),
        ('{"id": 1, "method": "Gateway.Run"}', 1, "invalid", "The message is empty"),
    ],
)
def test_a_bad_frame_is_explained_and_the_socket_goes_on(client, frame, call_id, kind, words):
    client.socket.send(frame)

    error = client.receive(call_id)["error"]

    assert error["type"] == kind
    assert words in error["message"]
    assert "response" in client.call("Secrets.ListSecrets")


def test_a_frame_over_the_limit_closes_the_socket(client):
    with pytest.raises(ConnectionClosed):
        client.call("Gateway.Run", text="x" * 2**24)


@pytest.mark.parametrize(
    "attempt",
    [
        {},
        {"additional_headers": {"authorization": "Bearer wrong"}},
        {"subprotocols": ["remit", "bearer.wrong"]},
        {"path": f"/ws?token={TOKEN}&access_token={TOKEN}"},
    ],
)
def test_without_the_token_no_socket_opens(server, attempt):
    with pytest.raises(InvalidStatus) as caught, dial(server, **attempt):
        pass

    assert caught.value.response.status_code == 401


def test_a_browser_offers_the_token_as_a_subprotocol(server):
    with dial(server, subprotocols=["remit", f"bearer.{quote(TOKEN, safe='')}"]) as socket:
        assert socket.subprotocol == "remit"
        assert "response" in Client(socket).call("Secrets.ListSecrets")
