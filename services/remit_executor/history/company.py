"""What other conversations do to a workspace while a call runs, which is not that call's work."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from remit_core.pb.events_pb2 import FileChanges
from remit_executor.history.ledger import Change
from remit_executor.history.states import FOLDER, State, same

_DOUBT = "Another conversation was changing the workspace just then, so this may be its work."


class Company:
    def __init__(self) -> None:
        self.calls = 0
        self._overlapped = False
        self._written: dict[str, State] = {}

    @contextmanager
    def joining(self, others: Iterable["Company"]) -> Iterator[None]:
        """For as long as a call runs beside those of `others`."""
        for other in others:
            self._overlapped = other._overlapped = True
        self.calls += 1
        try:
            yield
        finally:
            self.calls -= 1
            if not self.calls:
                self._overlapped, self._written = False, {}

    def hear(self, files: Iterable[FileChanges.File]) -> None:
        self._written |= {file.path: file.after for file in files}

    def sift(self, changes: Iterable[Change]) -> Iterator[Change]:
        """Drops the changes that are the others', and marks those that may be."""
        for change in changes:
            file, theirs = change.file, self._written.get(change.file.path)
            if theirs is not None and same(theirs, file.after):
                continue
            mixed = theirs is not None and not same(theirs, file.before)
            if (mixed or self._overlapped) and file.after.kind != FOLDER:
                file.doubt = _DOUBT
            yield change
