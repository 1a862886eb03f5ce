"""Confines itself with Landlock and seccomp, gives up its capabilities, and becomes a command.

    python -I -S landlock.py ACCESS_AS_JSON SECCOMP_IN_HEX COMMAND...

It runs as a script, and so imports nothing of Remit's.
"""

import ctypes
import json
import os
import signal
import stat
import struct
import sys

CREATE_RULESET, ADD_RULE, RESTRICT_SELF = 444, 445, 446
PR_SET_SECCOMP, PR_SET_NO_NEW_PRIVS = 22, 38
EXECUTE, WRITE_FILE, READ_FILE, READ_DIR, TRUNCATE = 1, 2, 4, 8, 1 << 14
EVERYTHING = (1 << 15) - 1  # All that version 3 (Linux 6.2) can govern.
RIGHTS = {"none": 0, "read": EXECUTE | READ_FILE | READ_DIR, "write": EVERYTHING}
SCOPE_SIGNALS = 2  # From version 6 (Linux 6.12).

libc = ctypes.CDLL(None, use_errno=True)


def call(function: str, *arguments: int | bytes) -> int:
    words = (ctypes.c_long(each) if isinstance(each, int) else each for each in arguments)
    result: int = libc[function](*words)
    if result < 0:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
    return result


def allow(ruleset: int, path: str, rights: int, hidden: list[str]) -> None:
    """Landlock knows no exceptions, so a folder that holds one is allowed child by child."""
    try:
        target = os.open(path, os.O_PATH | os.O_NOFOLLOW)
    except OSError:
        return
    if any(secret.startswith(path.rstrip("/") + "/") for secret in hidden):
        with os.scandir(path) as children:
            for child in children:
                if child.path not in hidden:
                    allow(ruleset, child.path, rights, hidden)
        rights = READ_DIR
    elif not stat.S_ISDIR(os.fstat(target).st_mode):
        rights &= EXECUTE | WRITE_FILE | READ_FILE | TRUNCATE
    call("syscall", ADD_RULE, ruleset, 1, struct.pack("=Qi", rights, target), 0)
    os.close(target)


def restrict_files(access: dict[str, str]) -> None:
    if (version := call("syscall", CREATE_RULESET, 0, 0, 1)) < 3:
        raise OSError("this Landlock cannot stop a file from being truncated")
    handled = struct.pack("QQQ", EVERYTHING, 0, SCOPE_SIGNALS if version >= 6 else 0)
    ruleset = call("syscall", CREATE_RULESET, handled, len(handled), 0)
    hidden = [path for path, kind in access.items() if kind == "none"]
    for path, kind in access.items():
        if kind != "none":
            allow(ruleset, path, RIGHTS[kind], hidden)
    call("syscall", RESTRICT_SELF, ruleset, 0)


def restrict_calls(program: bytes) -> None:
    steps = ctypes.create_string_buffer(program)
    header = struct.pack("HP", len(program) // 8, ctypes.addressof(steps))
    call("prctl", PR_SET_SECCOMP, 2, header, 0, 0)


def main(access: str, seccomp: str, *command: str) -> None:
    call("prctl", PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0)  # So that not even root regains capabilities.
    restrict_files(json.loads(access) | {os.path.realpath(os.environ["TMPDIR"]): "write"})
    if seccomp:
        restrict_calls(bytes.fromhex(seccomp))
    call("capset", struct.pack("Ii", 0x20080522, 0), bytes(24))
    for ignored_by_python in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(ignored_by_python, signal.SIG_DFL)
    os.execvp(command[0], command)


if __name__ == "__main__":
    try:
        main(*sys.argv[1:])
    except OSError as error:
        sys.exit(f"Cannot start {sys.argv[3]} in the sandbox: {error}")
