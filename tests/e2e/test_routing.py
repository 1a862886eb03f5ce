"""Pools, waits, usage and budgets, through the commands."""

import threading
import time

import pytest

from tests.support.model import calls, says

POOL = '[pools.safe]\nmembers = ["away", "main"]\nstrategy = "in_order"\n'
PRICES = '[providers.main.prices]\n"*" = { input = 0, output = 1000 }\n'


@pytest.mark.parametrize("shape", ["command", "cluster"])
def test_an_outage_is_got_round_and_the_turn_is_accounted_for(fresh, model, shape):
    remit = fresh(shape, POOL + PRICES + "[budget]\nper_day = { usd = 100 }\n").start()
    script = model.script(calls("fs_read", path="none.txt"), says("Done."))
    run = remit.command("run", script.task, "--model", "safe/scripted", "-c", "chat")
    assert run.stdout.strip() == "Done."
    assert "Trying main/scripted instead." in run.stderr

    [row] = remit.json("usage", "--by", "model")
    assert (row["model"], row["calls"]) == ("main/scripted", 2)
    assert row["cost"] == pytest.approx(row["output_tokens"] / 1000)
    told = remit.command("chat", "-c", "chat", stdin="/cost\n")
    assert "2 calls" in told.stdout + told.stderr
    assert "of $100.00 is spent" in told.stdout + told.stderr
    if shape == "cluster":
        [wait] = remit.json("waits", "list")
        assert (wait["route"], wait["kind"]) == ("away/scripted", "cooldown")
        assert remit.json("waits", "release", "away") == [wait]


def test_what_a_killed_call_had_set_aside_stays_counted(fresh, model):
    remit = fresh("command", PRICES + "[budget]\nper_day = { usd = 100 }\n")
    script = model.script(says("Half", " said.", held_until=(go_on := threading.Event())))
    process = remit.spawn("run", script.task)
    while not script.requests:
        assert process.poll() is None
        time.sleep(0.01)
    process.kill()
    process.wait()
    go_on.set()
    [budget] = remit.json("usage", "--budgets")
    assert (budget["spent"], budget["held"]) == (0, pytest.approx(32))
