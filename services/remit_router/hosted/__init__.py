"""Models behind an HTTP API."""

import sys

# httpx imports its own command line, and with it click, rich and pygments, unless that fails.
sys.modules.setdefault("httpx._main", None)  # type: ignore[arg-type]
