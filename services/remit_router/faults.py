from remit_core.errors import Failed
from remit_core.pb.router_pb2 import Fault


class Faulted(Failed):
    """A failure that an HTTP client should get its own status for."""

    def __init__(self, kind: Fault.Kind, message: str, retry_after: float | None = None) -> None:
        super().__init__(message)
        self.fault = Fault(kind=kind, retry_after=retry_after)
