from google.protobuf.json_format import ParseDict

from remit import export
from remit_core import contracts
from remit_core.journal import Journal, key_of
from remit_core.pb.events_pb2 import Event
from remit_core.pb.recorder_pb2 import ReadLogRequest
from tests.records.places import converse, said


async def test_json_has_every_branch_and_markdown_the_current_one(place):
    async with place().running() as ports:
        journal = Journal(ports)
        stream = await converse(journal, "c")
        whole = await journal.stow(key_of("c"), b"all of it, with ``` inside")
        result = {"text": "an excerpt", "images": [{"media_type": "image/png", "data": b"PNG"}]}
        events = [
            *said("on the old branch"),
            Event(branch_moved={"branch": "new", "to": 3}),
            *said("on the new branch"),
            Event(call_finished={"result": result, "whole_text": whole}),
        ]
        await stream.append(*events)
        request = ReadLogRequest(conversation="c", whole_texts=True)
        log = [read async for read in ports.bus.client(contracts.Recorder).read_log(request)]

    rows, markdown = export.as_data("c", log)["events"], export.as_markdown("c", log)

    assert [ParseDict({row["kind"]: row["event"]}, Event()) for row in rows[3:]] == events
    assert [row["parent"] for row in rows] == [0, 1, 2, 3, 3, 5, 6]
    assert rows[-1]["whole_text"] == "all of it, with ``` inside"
    assert "old branch" not in markdown
    assert markdown.index("Hello from c") < markdown.index("on the new branch")
    assert "````\nall of it, with ``` inside\n````" in markdown
    assert "data:image/png;base64,UE5H" in markdown
