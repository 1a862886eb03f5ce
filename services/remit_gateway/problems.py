"""What an error means in HTTP."""

import math
from dataclasses import dataclass

from remit_core import errors
from remit_core.errors import RemitError
from remit_core.pb.router_pb2 import Fault

_MEANINGS = {
    errors.Invalid: (400, ""),
    errors.TooLong: (400, "context_length_exceeded"),
    errors.Rejected: (400, ""),
    errors.Unauthenticated: (401, ""),
    errors.Denied: (403, ""),
    errors.NotFound: (404, ""),
    errors.Conflict: (409, ""),
    errors.Failed: (502, ""),
    errors.Unavailable: (503, ""),
    errors.StorageFull: (507, ""),
}
# With whether waiting may cure it.
_FAULTS = {
    Fault.KIND_UNKNOWN_MODEL: (404, "model_not_found", False),
    Fault.KIND_RATE_LIMIT: (429, "rate_limit_exceeded", True),
    Fault.KIND_OUTAGE: (502, "provider_unavailable", True),
    Fault.KIND_NO_CREDIT: (402, "insufficient_quota", False),
    Fault.KIND_BUDGET: (429, "budget_exceeded", False),
}


@dataclass
class Problem(Exception):
    error: RemitError
    status: int
    code: str = ""  # As OpenAI's clients know it, where the error's type does not say enough.
    passing: bool = False
    retry_after: float = 0
    allow: str = ""  # With 405, the method to use.

    @classmethod
    def of(cls, error: RemitError, fault: Fault | None = None) -> "Problem":
        if fault is not None and fault.kind in _FAULTS:
            return cls(error, *_FAULTS[fault.kind], fault.retry_after)
        found = (meaning for kind, meaning in _MEANINGS.items() if isinstance(error, kind))
        status, code = next(found, (500, ""))
        # An agent's retry only joins the same turn, so it helps only when its end was not heard.
        return cls(error, status, code, passing=status == 503)

    @property
    def headers(self) -> dict[str, str]:
        headers = {"x-should-retry": "true" if self.passing else "false"}
        if self.retry_after:
            headers["retry-after"] = str(math.ceil(self.retry_after))
        if self.status == 401:
            headers["www-authenticate"] = "Bearer"
        if self.allow:
            headers["allow"] = self.allow
        return headers
