"""What the owner has written in REMIT_HOME: settings, instructions and skills."""

import os
import tomllib
from collections.abc import Iterator
from pathlib import Path

from remit_core.home import Home, write_durably
from remit_core.pb.backup_pb2 import BackupPart

FILES = ("remit.toml", "mcp.json", "AGENTS.md")
SKILLS = "skills"


def read(home: Home) -> Iterator[BackupPart.File]:
    skills = (path for path in sorted((home.path / SKILLS).rglob("*")) if not path.is_symlink())
    for path in [*(home.path / name for name in FILES), *skills]:
        if path.is_file():
            name, executable = os.fsencode(path.relative_to(home.path)), os.access(path, os.X_OK)
            yield BackupPart.File(name=name, data=path.read_bytes(), executable=executable)


def put_back(home: Home, file: BackupPart.File) -> Path | None:
    """Gives where it was put instead, if it would replace a file or point at another store."""
    name = Path(os.fsdecode(file.name))
    path = home.path / name
    ours = str(name) in FILES or (name.parts[:1] == (SKILLS,) and ".." not in name.parts)
    if not ours or (path.is_file() and path.read_bytes() == file.data):
        return None
    clashes = path.exists() or (path == home.settings_file and _names_a_cluster(file.data))
    if clashes:
        path = Path(f"{path}.restored")
    path.parent.mkdir(parents=True, exist_ok=True)
    write_durably(path, file.data)
    if file.executable:
        path.chmod(0o700)
    return path if clashes else None


def _names_a_cluster(settings: bytes) -> bool:
    return "bus" in tomllib.loads(settings.decode("utf-8-sig"))
