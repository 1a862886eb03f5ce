import sqlite3
from contextlib import closing

import pytest

from tests.support.model import calls, says

STREAM = "stream = 'conversation.c'"
LAST = f"(SELECT max(position) FROM log WHERE {STREAM})"
FIRST = f"(SELECT min(position) FROM log WHERE {STREAM})"
ALTERED = "CAST(substr(data, 1, length(data) - 4) || 'evil' AS BLOB)"
TAMPERING = {
    "a changed body": f"UPDATE log SET data = {ALTERED} WHERE position = {LAST}",
    "a lost commit": f"DELETE FROM log WHERE position = {FIRST}",
    "a cut stream": f"DELETE FROM log WHERE position = {LAST}",
    "a missing stream": f"DELETE FROM log WHERE {STREAM}",
    "a cut log, seal and all": f"DELETE FROM log WHERE position >= {LAST}",
}


@pytest.mark.parametrize("statement", TAMPERING.values(), ids=TAMPERING)
def test_tampering_shows_even_after_later_turns(fresh, model, statement):
    remit, script = fresh(), model.script(calls("fs_read", path="notes.txt"), says("Read."))
    remit.command("run", script.task, "-c", "c")
    intact = remit.json("audit", "verify")

    with closing(sqlite3.connect(remit.home / "remit.db")) as database, database:
        database.execute(statement)
    remit.command("run", script.task)

    assert intact == {"ok": True, "streams": 2, "events": 10, "unsigned": 0, "faults": []}
    assert remit.json("audit", "verify", status=1)["faults"]
