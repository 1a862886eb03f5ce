"""REMIT_HOME: the folder that holds settings, keys and, when embedded, the store."""

import base64
import os
import secrets
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import IO

import platformdirs

from remit_core.errors import Invalid


def expanded(path: str | Path) -> Path:
    return Path(os.path.expanduser(path))  # noqa: PTH111 (Path's own raises for an unknown user.)


def write_durably(path: Path, data: bytes, *, replace: bool = True) -> None:
    with drafting(path, replace=replace) as draft:
        draft.write(data)


@contextmanager
def drafting(path: Path, *, replace: bool = True) -> Iterator[IO[bytes]]:
    """After a crash the file is whole or as it was. Only its owner can read it."""
    with tempfile.NamedTemporaryFile(dir=path.parent, prefix=".", delete=False) as draft:
        try:
            yield draft
            draft.flush()
            os.fsync(draft.fileno())
            (os.replace if replace else os.link)(draft.name, path)
        finally:
            Path(draft.name).unlink(missing_ok=True)
    folder = os.open(path.parent, os.O_RDONLY)
    try:
        os.fsync(folder)
    finally:
        os.close(folder)


@dataclass(frozen=True)
class Home:
    path: Path

    @classmethod
    def locate(cls) -> "Home":
        path = expanded(os.environ.get("REMIT_HOME") or platformdirs.user_data_dir("remit"))
        try:
            path.mkdir(mode=0o700, parents=True, exist_ok=True)
            if os.access(path, os.R_OK | os.W_OK | os.X_OK):
                return cls(path.resolve())
            reason = "it is not writable"
        except OSError as error:
            reason = str(error.strerror)
        raise Invalid(
            f"Cannot keep state in {path}: {reason}. "
            "Set REMIT_HOME to a folder that you can write to."
        )

    @property
    def settings_file(self) -> Path:
        return self.path / "remit.toml"

    @property
    def mcp_file(self) -> Path:
        return self.path / "mcp.json"

    @cached_property
    def token(self) -> str:
        """The owner's bearer token."""
        return self._kept("REMIT_TOKEN", "token", lambda: f"remit_{secrets.token_urlsafe()}")

    @cached_property
    def service_key(self) -> str:
        """What the services of one cluster know each other by."""
        return self._kept("REMIT_SERVICE_KEY", "service.key", secrets.token_urlsafe)

    @cached_property
    def master_key(self) -> str:
        """A Fernet key. Only the vault reads it."""
        return self._kept(
            "REMIT_MASTER_KEY",
            "master.key",
            lambda: base64.urlsafe_b64encode(secrets.token_bytes(32)).decode(),
        )

    @cached_property
    def device(self) -> str:
        return self._kept("REMIT_DEVICE", "device", lambda: secrets.token_hex(4))

    def _kept(self, variable: str, name: str, generate: Callable[[], str]) -> str:
        if value := os.environ.get(variable, "").strip():
            return value
        file = self.path / name
        if not file.exists():
            with suppress(FileExistsError):  # Another process made it just now, and all must agree.
                write_durably(file, f"{generate()}\n".encode(), replace=False)
        if not (value := file.read_text().strip()):
            raise Invalid(f"{file} is empty. Restore it, or set {variable}.")
        return value
