"""The files of REMIT_HOME that one service writes, and another has to remove."""

import os
from hashlib import sha256
from pathlib import Path

from remit_core.home import Home


def audit_head(home: Home) -> Path:
    return home.path / "audit.head"


def workspace_copy(home: Home, conversation: str, workspace: str) -> str:
    """Without a suffix: a copy is several files."""
    return f"{home.path}/copies/{_hashed(conversation)}-{_hashed(workspace)}"


def discard_copies(home: Home, conversation: str) -> None:
    for file in (home.path / "copies").glob(f"{_hashed(conversation)}-*"):
        file.unlink(missing_ok=True)


def _hashed(text: str) -> str:
    return sha256(os.fsencode(text)).hexdigest()[:32]
