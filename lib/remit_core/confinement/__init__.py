"""Keeps reading and writing inside one folder, and child processes from being left behind."""

import os
import sys
from pathlib import Path


def supervised(*temporary: str) -> list[str]:
    """The words to put before a command. The variables named are set to its temporary folder."""
    script = str(Path(__file__).with_name("supervisor.py"))
    return [sys.executable, "-I", "-S", script, str(os.getpid()), " ".join(temporary)]
