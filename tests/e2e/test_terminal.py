"""The chat on a real pseudo-terminal."""

import os
import pty
import re
import subprocess
import sys
import threading

import pytest

from tests.support.model import Reply, calls, says


class Session:
    def __init__(self, remit):
        self._terminal, inner = pty.openpty()
        self._unread = ""
        self.process = subprocess.Popen(
            [sys.executable, "-m", "remit", "chat"],
            env=remit.environment | {"TERM": "xterm", "PROMPT_TOOLKIT_NO_CPR": "1"},
            cwd=remit.cwd,
            **dict.fromkeys(["stdin", "stdout", "stderr"], inner),
        )
        os.close(inner)
        remit.callback(os.close, self._terminal)
        remit.callback(self.process.wait)
        remit.callback(self.process.kill)

    def until(self, text):
        """What is drawn up to that text, without styles."""
        while text not in (plain := re.sub(r"\x1b\[[0-9;?]*[a-zA-Z]", "", self._unread)):
            self._unread += os.read(self._terminal, 65536).decode(errors="replace")
        before, _, self._unread = plain.partition(text)
        return before

    def type(self, keys):
        os.write(self._terminal, keys.encode())


@pytest.fixture
def chat(fresh):
    session = Session(fresh())
    session.until(">")
    return session


def test_a_diff_is_shown_before_the_question_and_only_a_clear_yes_writes(chat, model, workspace):
    edit = calls("fs_edit", path="notes.txt", old_text="blue", new_text="red\x1b[2K")
    chat.type(model.script(edit, says("It is **red** now.")).task + "\r")

    shown = chat.until("say what to do:")
    chat.type("yes but green\r")
    chat.until("Only y runs the call")
    chat.until("say what to do:")
    unchanged = (workspace / "notes.txt").read_text()
    chat.type("y\r")
    chat.until("It is red now.")
    chat.until(">")
    chat.type("\x04")
    chat.until("To go on")

    assert r"+The spare key is under the red\x1b[2K flowerpot." in shown
    assert "blue" in unchanged
    assert "red" in (workspace / "notes.txt").read_text()
    assert chat.process.wait() == 0


def test_text_is_drawn_as_it_comes_and_none_of_it_is_lost(chat, model):
    held = threading.Event()
    kept = [r"C:\dir\*.txt", "__init__.py", "List<int>", "&amp;"]
    table = f"\n\n| a |\n|---|\n| {'x' * 200}END |"
    rest = "\n\n" + "\n".join(kept) + table + "\n\nThe end."
    chat.type(model.script(says("So far", rest, held_until=held)).task + "\r")

    chat.until("So far")
    held.set()
    lines = [line.strip() for line in chat.until("The end.").splitlines()]

    assert set(kept) <= set(lines)
    assert "END" in "".join(lines)


def test_nothing_that_is_typed_during_a_turn_is_lost(chat, model):
    held = threading.Event()
    steered = model.script(says("Changed course."))
    first = model.script(says("So far", " so good.", held_until=held))
    chat.type(first.task + "\r")

    chat.until("So far")
    chat.type(f"{steered.task}\r/branches\rhalf a lin")
    chat.until("half a lin")
    held.set()
    chat.until("Changed course.")
    chat.until("* main")
    chat.until("> half a lin")

    assert first.task in str(steered.requests[-1])


def writing(model, held=None):
    write = (("fs_write", {"path": "new.txt", "content": "new"}),)
    return model.script(Reply(("So far", " so good."), write, held_until=held), says("Went on."))


def interrupted_by_a_question(chat, model, keys):
    held = threading.Event()
    script = writing(model, held)
    chat.type(script.task + "\r")
    chat.until("So far")
    chat.type(keys)
    chat.until(f"> {keys}▏")
    held.set()
    chat.until("say what to do:")
    return script


def test_a_line_that_a_question_interrupts_stays_whole(chat, model, workspace):
    script = interrupted_by_a_question(chat, model, "do not write anything toda")

    chat.type("y\r")
    chat.until("Went on.")

    assert "do not write anything today" in script.results[0]
    assert not (workspace / "new.txt").exists()


def test_neither_an_early_yes_nor_a_command_answers_a_question(chat, model, workspace):
    script = interrupted_by_a_question(chat, model, "ye")

    chat.type("s\r")
    chat.until("begun before the question")
    chat.until("say what to do:")
    chat.type("/status\r")
    chat.until("`/retry` asks it again")
    chat.until("Tokens")
    chat.type("/retry\r")
    chat.until("say what to do:")
    chat.type("/exit\r")
    chat.until("To go on")

    assert len(script.requests) == 1
    assert not (workspace / "new.txt").exists()
