"""Turns a plan into bubblewrap's arguments."""

import os
import shutil
import socket
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from remit_core.confinement.workspace import holds
from remit_executor.sandbox import seccomp
from remit_executor.sandbox.plan import Plan, access_to

# Not PATH, which may name a folder that commands can write to.
_PLACES = "/usr/bin:/usr/local/bin:/bin:/run/current-system/sw/bin"
_ALWAYS = "--die-with-parent --unshare-pid --cap-drop ALL"
_ISOLATED = "--unshare-all --setenv HOME /tmp --setenv TMPDIR /tmp"


@contextmanager
def wrap(plan: Plan) -> Iterator[tuple[list[str], list[int]]]:
    command = [shutil.which("bwrap", path=_PLACES) or "/usr/bin/bwrap", *_ALWAYS.split()]
    command += _file_system(plan)
    if not plan.isolated:
        yield [*command, "--"], []
        return
    with os.fdopen(os.memfd_create("seccomp"), "w+b") as file:
        # The network namespace has a loopback of its own, which tests often need.
        file.write(seccomp.program((socket.AF_INET, socket.AF_INET6, socket.AF_NETLINK)))
        file.seek(0)
        yield [*command, *_ISOLATED.split(), "--seccomp", str(file.fileno()), "--"], [file.fileno()]


def _file_system(plan: Plan) -> list[str]:
    mounts = {"/proc": ["--proc"]}
    if plan.isolated:
        mounts |= {"/dev": ["--dev"], "/tmp": ["--tmpfs"]}
    bind = "--bind" if plan.isolated else "--dev-bind"
    sealed = [] if "/" in plan.access else ["/"]
    for path, access in plan.access.items():
        above = [str(folder) for folder in Path(path).parents]
        if access == "write":
            mounts[path] = [bind, path]
        elif access == "read":
            if access_to(above[0] if above else "", plan.access) != "read":
                mounts[path] = ["--ro-bind", path]
        else:
            # A mount point cannot be renamed, which would move the secret from under its cover.
            pinned = [folder for folder in above if access_to(folder, plan.access) == "write"]
            mounts = {folder: [bind, folder] for folder in pinned} | mounts
            if Path(path).is_dir():
                mounts[path] = ["--tmpfs"]
                sealed.append(path)
            else:
                mounts[path] = ["--ro-bind", os.devnull]
    for name, target in plan.links.items():
        beneath_another = any(holds(other, name) for other in plan.links if other != name)
        if name != target and not beneath_another and not access_to(name, plan.access):
            mounts[name] = ["--symlink", target]
    steps = [[*mounts[path], path] for path in sorted(mounts)]
    steps += [["--remount-ro", path] for path in sealed]
    return [word for step in steps for word in step]
