"""What a provider's failure means, and what a person can do about it."""

import difflib
import re
from collections.abc import Sequence
from contextlib import suppress
from enum import Enum, auto
from typing import Any

import aiohttp
import httpx
import orjson

from remit_core.errors import Failed, Rejected, TooLong
from remit_router.hosted import retry_after
from remit_router.hosted.account import Access, Account

# The transport lets some of aiohttp's errors through as they are.
NETWORK_ERRORS = (httpx.RequestError, aiohttp.ClientError, OSError)


class Cause(Enum):
    KEY = auto()
    FORBIDDEN = auto()
    CREDIT = auto()
    RATE = auto()
    TOO_LONG = auto()
    NOT_FOUND = auto()
    REJECTED = auto()
    SERVER = auto()
    DROPPED = auto()
    UNREACHABLE = auto()
    CERTIFICATE = auto()
    SILENT = auto()
    NOT_AN_API = auto()
    ENDLESS = auto()


# Providers disagree about statuses, and an error inside a stream has none. So words come first.
_WORDS = {
    Cause.CREDIT: r"insufficient.(quota|credit|balance|funds)|credit balance|billing_error",
    Cause.RATE: r"rate.?limit",
    Cause.TOO_LONG: r"context.(length|window|size)|(prompt|input) is too long|request_too_large"
    r"|maximum (model|prompt) length|reduce the length|exceeds the maximum number of tokens",
    Cause.KEY: r"authentication_error|(invalid|incorrect).(x-)?api.key|api key not valid",
    Cause.NOT_FOUND: r"model.not.found|(invalid|unknown|not a valid|no such).model"
    r"|model\b.{0,120}(not exist|not found|decommissioned)",
    Cause.REJECTED: r"content.(filter|policy|management)|(input|prompt) was flagged"
    r"|image.input|(not support|unsupported).{0,20}image",
}
_STATUSES = {
    401: Cause.KEY,
    402: Cause.CREDIT,
    403: Cause.FORBIDDEN,
    404: Cause.NOT_FOUND,
    405: Cause.NOT_AN_API,
    407: Cause.FORBIDDEN,
    408: Cause.SERVER,
    409: Cause.SERVER,
    410: Cause.NOT_FOUND,
    413: Cause.TOO_LONG,
    429: Cause.RATE,
    501: Cause.NOT_AN_API,
}
_MESSAGES = {
    Cause.FORBIDDEN: ("denied access{said}", "Check what the key may use. {account.key_advice}"),
    Cause.CREDIT: ("has no credit left for this key{said}", "Add some, or use another provider."),
    Cause.RATE: ("is limiting the rate of requests{said}", "Wait, and then try again."),
    Cause.TOO_LONG: (
        "finds the conversation too long for the model{said}",
        "Start a new conversation, or use a model with a larger context window.",
    ),
    Cause.REJECTED: (
        "rejected the request{said}",
        "If something in the conversation is the cause, every later turn fails too: take it back "
        "with /undo or `remit recover`. Otherwise check the model's settings, or use another.",
    ),
    Cause.SERVER: ("has a fault of its own{said}", "Try again later."),
    Cause.DROPPED: ("broke off before its reply was complete", "Try again."),
    Cause.UNREACHABLE: (
        "cannot be reached at {account.place}{said}",
        "Check that the server is running and the network is up, and check {account.url_setting}.",
    ),
    Cause.CERTIFICATE: (
        "has no trusted TLS at {account.place}{said}",
        "Check {account.url_setting}; for a private authority, set SSL_CERT_FILE.",
    ),
    Cause.SILENT: (
        "sent nothing for {account.timeout:g} seconds",
        "Try again, or raise providers.{account.name}.timeout in remit.toml.",
    ),
    Cause.NOT_AN_API: (
        "does not answer like the {account.format} API at {account.place}{said}",
        "Check {account.url_setting}: an OpenAI-compatible server's usually ends in /v1.",
    ),
    Cause.ENDLESS: (
        "sent a reply without end",
        "Set max_output_tokens for the agent in remit.toml, or use another model.",
    ),
}
_MESSAGES[Cause.NOT_FOUND] = _MESSAGES[Cause.NOT_AN_API]
# The agent can mend these by sending less.
_ERRORS: dict[Cause, type[Failed]] = {Cause.TOO_LONG: TooLong, Cause.REJECTED: Rejected}
_QUOTES = ("input", "failed_generation", "flagged_input")


class Failure(Exception):
    """`said` is in the provider's words, and may hold the key."""

    def __init__(self, cause: Cause, said: str = "", report: str = "") -> None:
        self.cause = cause
        self.said = said
        self.report: dict[str, Any] = {}  # The body of an HTTP error, as it came.
        self.for_client = False  # Of the proxy, which has a history of its own.
        self.complaint = (report or said).lower()  # All of it, for patterns to search.
        self.retry_after = retry_after.in_words(self.complaint)

    @classmethod
    def of_response(cls, response: httpx.Response, body: bytes) -> "Failure":
        status = response.status_code
        try:
            report = orjson.loads(body)
        except orjson.JSONDecodeError:
            is_page = body.lstrip().startswith(b"<")
            report = "" if is_page else body.decode(errors="replace")
        failure = cls.of_report(report, status)
        if 300 <= status < 400:
            place = response.headers.get("location", "").partition("?")[0]
            failure = cls(Cause.NOT_AN_API, f"it redirects to {place}")
        failure.report = report if isinstance(report, dict) else {}
        failure.said = failure.said or f"HTTP {status}"
        waits = (
            retry_after.asked(response.headers),
            failure.retry_after,
            retry_after.until_reset(response.headers) if failure.cause is Cause.RATE else None,
        )
        failure.retry_after = next((wait for wait in waits if wait is not None), None)
        return failure

    @classmethod
    def of_report(cls, report: Any, status: int = 0) -> "Failure":
        """From an error's JSON, in any of the shapes that servers give it."""
        said = report = _unquoted(report[0] if isinstance(report, list) and report else report)
        while isinstance(said, dict):
            if not status and str(said.get("code")).isdecimal():
                status = int(said["code"])
            said = said.get("error") or said.get("message") or said.get("detail")
        if isinstance(report, dict) and isinstance(report.get("message"), str):
            said = report["message"]
        with suppress(LookupError, TypeError):  # OpenRouter's, around that of the real provider.
            said = f"{said}: {report['error']['metadata']['raw']}"
        words = str(report)[:4000].lower()
        by_words = next((c for c, pattern in _WORDS.items() if re.search(pattern, words)), None)
        by_status = _STATUSES.get(status)
        invalid = 400 <= status < 500 or "invalid_request_error" in words
        cause = by_status if status in (401, 413) else by_words or by_status
        cause = cause or (Cause.REJECTED if invalid else Cause.SERVER)
        return cls(cause, str(said or ""), words)

    @classmethod
    def of_network(cls, error: Exception) -> "Failure":
        match origin := error.__cause__ or error:
            case aiohttp.ClientSSLError():
                return cls(Cause.CERTIFICATE, getattr(origin.os_error, "reason", None) or "")
            case aiohttp.ClientConnectorDNSError():
                return cls(Cause.UNREACHABLE, "its name is not known")
            case aiohttp.ClientProxyConnectionError() | aiohttp.ClientHttpProxyError():
                return cls(Cause.UNREACHABLE, "the proxy in the environment failed")
            case aiohttp.ClientConnectorError() | aiohttp.ConnectionTimeoutError():
                return cls(Cause.UNREACHABLE, "nothing takes the connection")
            case aiohttp.SocketTimeoutError():
                return cls(Cause.SILENT)
            case aiohttp.ClientResponseError():
                return cls(Cause.NOT_AN_API, "it does not speak HTTP")
        return cls(Cause.DROPPED)

    @property
    def transient(self) -> bool:
        return self.cause in (Cause.RATE, Cause.SERVER, Cause.DROPPED)

    def describe(self, account: Account, access: Access) -> str:
        if self.cause is Cause.KEY:  # Never in the provider's words, which quote parts of the key.
            what = f"refused the key in {account.key_source}" if access.key else "needs a key"
            return f"{account} {what}."
        said = f" ({without_secrets(access.secrets, self.said)})" if self.said else ""
        return f"{account} {_MESSAGES[self.cause][0].format(account=account, said=said)}."

    def explain(self, account: Account, access: Access) -> Failed:
        if self.cause is Cause.KEY:
            advice = account.key_advice
        elif self.for_client and self.cause is Cause.REJECTED:
            advice = "Change the request, or use another model."
        elif self.transient and self.retry_after:
            advice = f"Try again in {self.retry_after:.0f} seconds."
        else:
            advice = _MESSAGES[self.cause][1].format(account=account)
        return _ERRORS.get(self.cause, Failed)(f"{self.describe(account, access)} {advice}")


def unknown_model(account: Account, model: str, offered: Sequence[str]) -> Failed:
    near = difflib.get_close_matches(model, offered, cutoff=0.7)
    near = near or [name for name in offered if model.lower() in name.lower()][:3]
    if near:
        hint = f" Did you mean {' or '.join(f'{account.name}/{name}' for name in near)}?"
    else:
        hint = f" It has {listing(offered)}." if offered else ""
    if account.behaves_as == "ollama":
        hint += f" Get it with `ollama pull {model}`."
    return Failed(
        f'{account} has no model "{model}".{hint} {how_to_name_model(account)} One named with '
        '--model or /model holds until --model "" or /model default.'
    )


def how_to_name_model(account: Account) -> str:
    return f'Set model = "{account.name}/MODEL" for the agent in remit.toml.'


def listing(names: Sequence[str], most: int = 12) -> str:
    return ", ".join(names[:most]) + (f" and {len(names) - most} more" if names[most:] else "")


def _unquoted(report: Any, depth: int = 4) -> Any:
    """What a provider quotes of a request or a reply must not be taken for its own words."""
    if isinstance(report, list) and depth:
        return [_unquoted(item, depth - 1) for item in report]
    if isinstance(report, dict) and depth:
        return {
            key: _unquoted(item, depth - 1) for key, item in report.items() if key not in _QUOTES
        }
    return report


def without_secrets(secrets: Sequence[str], text: str) -> str:
    """One short, printable line, less every word that holds a secret or a telling part of one."""
    keys = [word for secret in secrets for word in secret.split()]
    parts = {key[start : start + 8] for key in keys for start in range(max(1, len(key) - 7))}
    words = re.sub(r"[\x00-\x1f\x7f-\x9f]", " ", text[:4000]).split()
    line = " ".join("[key]" if any(part in word for part in parts) else word for word in words)
    return line[:300].rstrip(".")
