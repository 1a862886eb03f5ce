from hypothesis import given
from hypothesis import strategies as st

from remit_core.pb.agent_pb2 import Live
from remit_core.pb.events_pb2 import Entry
from remit_gateway.narration import Narration

replies = st.lists(st.lists(st.text("abé", min_size=1, max_size=3), max_size=4), max_size=4)


@given(replies, st.randoms())
def test_the_text_is_exact_however_the_feed_races_the_log(replies, random):
    log, feed = [Entry(envelope={"sequence": 1}, event={"message": {"id": "m"}})], []
    for sequence, pieces in enumerate(replies, 2):
        log.append(
            Entry(envelope={"sequence": sequence}, event={"reply": {"text": "".join(pieces)}})
        )
        feed += [
            Live(sequence=sequence, offset=len("".join(pieces[:n])), delta={"text": piece})
            for n, piece in enumerate(pieces)
            if random.random() < 0.8
        ]
    narration, shown = Narration(after=0), ""

    while log:
        heard = feed and random.random() < 0.6
        for update in narration.of_delta(feed.pop(0)) if heard else narration.of_event(log.pop(0)):
            shown += update.delta.text + "|" * update.HasField("event")

    assert shown == "|" + "".join("".join(pieces) + "|" for pieces in replies)
