"""The names of the store's tables that are known outside the service that keeps them."""

from hashlib import sha256

from remit_core import roster

APPROVALS = "approvals"
HOST = "host"
MODULE_CURSORS = "module-cursors"
PLACEMENTS = "placements"
REQUESTS = "requests"
SIGNING_KEYS = "signing-keys"
USAGE = "usage"

# A backup leaves these out. They speak of running processes, of the log's positions, or of turns
# that a restore stops.
PASSING = (APPROVALS, HOST, MODULE_CURSORS, PLACEMENTS, REQUESTS, roster.TABLE)


def placement_key(workspace: str) -> str:
    return sha256(workspace.encode()).hexdigest()


def usage_key(conversation: str) -> str:
    """The table's other keys are days, as YYYY-MM-DD."""
    return f"conversation.{conversation}"
