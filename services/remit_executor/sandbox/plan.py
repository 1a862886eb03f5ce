"""What a child process may reach, whichever mechanism enforces it."""

import os
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from remit_core.confinement.workspace import Workspace, holds, user_home
from remit_core.credentials import is_credential
from remit_executor.sandbox import toolchains

Access = Literal["none", "read", "write"]

_SYSTEM = (
    "/bin /etc /lib /lib32 /lib64 /opt /sbin /usr /nix/store /run/current-system /snap "
    "/sys/devices/system/cpu /sys/fs/cgroup"
)
# Root owns these, and so needs no capability to read them.
_SYSTEM_SECRETS = "/etc/gshadow /etc/gshadow- /etc/shadow /etc/shadow- /etc/ssh /etc/ssl/private"
_QUIET = {"TERM": "dumb", "NO_COLOR": "1", "PAGER": "cat", "GIT_TERMINAL_PROMPT": "0"}


@dataclass(frozen=True)
class Plan:
    # Paths without links. Each governs all beneath it, as far as the next.
    access: dict[str, Access]
    # With no network, and a HOME that is its private temporary folder.
    isolated: bool
    # Other names that those paths must answer to, such as /bin for /usr/bin.
    links: dict[str, str] = field(default_factory=dict)


def for_server(workspace: Workspace) -> Plan:
    return Plan({"/": "write", workspace.remit_home: "none"}, isolated=False)


def for_command(workspace: Workspace) -> Plan:
    home = user_home()
    tools = [path for path in toolchains.folders() if not _in_reach(workspace, path)]
    links = {
        str(path): real
        for path in [*map(Path, _SYSTEM.split()), *tools]
        if path.exists()
        and not holds(workspace.root, real := os.path.realpath(path))
        and not holds(workspace.remit_home, real)
        and not (path in tools and holds(real, home))
    }
    access: dict[str, Access] = dict.fromkeys(links.values(), "read")
    access[workspace.root] = "write"
    hidden = [workspace.remit_home, *_SYSTEM_SECRETS.split(), *_credentials([Path(home), *tools])]
    if (skills := Path(workspace.own_skills)).is_dir() and not skills.is_symlink():
        access[str(skills)] = "read"
        hidden += _credentials([skills, *skills.glob("*/"), *skills.glob("*/*/")])
    if not holds(workspace.root, home):
        hidden.append(home)
    for path in sorted(filter(os.path.exists, map(os.path.realpath, hidden))):
        if path != workspace.root and access_to(path, access) in ("read", "write"):
            access[path] = "none"
    return Plan(access, isolated=True, links=links)


def access_to(path: str, access: dict[str, Access]) -> Access | None:
    governing = max((folder for folder in access if holds(folder, path)), key=len, default="")
    return access.get(governing)


def command_environment() -> dict[str, str]:
    kept = inherited("PATH", "LANG", "LC_ALL", "LC_CTYPE", "TZ", "USER", "LOGNAME")
    return {"PATH": os.defpath} | kept | toolchains.variables() | _QUIET


def inherited(*names: str) -> dict[str, str]:
    return {name: os.environ[name] for name in names if name in os.environ}


def _in_reach(workspace: Workspace, path: Path) -> bool:
    """Whether a command could have turned the path into a link to somewhere private."""
    return any(holds(workspace.root, os.path.realpath(folder)) for folder in path.parents)


def _credentials(folders: list[Path]) -> Iterator[str]:
    """Such as ~/.ssh and ~/.cargo/credentials.toml."""
    for folder in folders:
        if folder.name not in toolchains.PARTS:
            yield from (str(child) for child in folder.glob("*") if is_credential(child.name))
