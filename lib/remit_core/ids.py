import secrets

from remit_core.errors import Invalid

MAX_CHARACTERS = 100


def new_id() -> str:
    return secrets.token_hex(6)


def check_id(value: str, of: str = "conversation") -> None:
    if not (0 < len(value) <= MAX_CHARACTERS and value.isprintable()):
        raise Invalid(f"A {of}'s id is from 1 to {MAX_CHARACTERS} printable characters.")
