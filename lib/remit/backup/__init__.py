"""Backups. They go through the ports, so one made on either backend can be restored to both."""

from remit.backup.restoring import restore
from remit.backup.saving import back_up

__all__ = ["back_up", "restore"]
