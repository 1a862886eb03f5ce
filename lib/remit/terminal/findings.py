"""What `remit doctor` looks at."""

import shutil
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from remit.cli.common import load_settings
from remit.client import Remit
from remit.terminal.host_status import host_status
from remit.terminal.output import Row, print_json, printable
from remit.terminal.reports import of_quiescence
from remit_core.errors import Failed, RemitError, Unavailable, explain
from remit_core.pb.gateway_pb2 import DiagnoseRequest
from remit_core.settings import Settings
from remit_core.sockets import bind

ENOUGH_BYTES = 50 * 2**20


async def examine(workspace: Path | None) -> list[Row]:
    try:
        settings = load_settings()
    except RemitError as error:
        return [_finding("settings", False, error)]
    file = settings.home.settings_file
    source = file if file.exists() else f"The defaults. `remit init` writes {file}."
    findings = [_finding("settings", True, source), _disk(settings.home.path)]
    try:
        async with Remit(settings) as remit:
            if remit.api.outdated:
                raise remit.api.outdated
            request = DiagnoseRequest(workspace=str(remit.workspace(workspace)))
            found = (await remit.api.gateway.diagnose(request)).findings
            findings += [_finding(one.subject, one.ok, one.detail) for one in found]
            with suppress(Unavailable):  # The diagnosis names a service that is down.
                if (host := await host_status(remit)).quiesced:
                    findings.append(_finding("host", False, of_quiescence(host)))
            findings += [] if remit.api.remote else _ports(settings)
    except (RemitError, OSError) as error:
        findings.append(_finding("services", False, explain(error)))
    return findings


def report(findings: list[Row], as_json: bool) -> None:
    if as_json:
        return print_json(findings)
    width = max(len(finding["subject"]) for finding in findings)
    for finding in findings:
        mark = "ok   " if finding["ok"] else "FAULT"
        print(printable(f"{mark}  {finding['subject']:{width}}  {finding['detail']}"))


def _finding(subject: str, ok: bool, detail: object) -> Row:
    return {"subject": subject, "ok": ok, "detail": str(detail)}


def _disk(home: Path) -> Row:
    if (free := shutil.disk_usage(home).free) < ENOUGH_BYTES:
        return _finding("disk", False, f"Only {free / 1e6:.0f} MB are free in {home}. Free more.")
    return _finding("disk", True, f"{free / 1e9:,.1f} GB are free in {home}.")


def _ports(settings: Settings) -> Iterator[Row]:
    for key in ("http", "grpc"):
        address = getattr(settings.server, key)
        try:
            bind(address, f"server.{key}").close()
        except Failed as error:
            yield _finding(f"server.{key}", False, error)
        else:
            yield _finding(f"server.{key}", True, f"{address} is free for `remit serve`.")
