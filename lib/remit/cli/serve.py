from typing import Annotated

import typer

from remit.cli.common import Json, command, load_settings


@command
async def serve(
    services: Annotated[
        list[str] | None, typer.Argument(help="Default: all.", metavar="[SERVICE]...")
    ] = None,
    json: Json = False,
) -> None:
    """Run the services until stopped, and pick up unfinished turns."""
    import asyncio
    import gc
    import signal

    from remit import launcher
    from remit.terminal.output import print_json

    settings, stopped = load_settings(log_to_stderr=True), asyncio.Event()
    async with launcher.server(settings, services or []) as addresses:
        # At its usual pace, the collector takes a quarter of a busy server's time.
        gc.freeze()
        gc.set_threshold(20_000)
        for number in (signal.SIGINT, signal.SIGTERM):
            asyncio.get_running_loop().add_signal_handler(number, stopped.set)
        if json:
            print_json({"status": "ready", **addresses})
        elif addresses:
            print(f"Remit is ready: HTTP on {addresses['http']}, gRPC on {addresses['grpc']}.")
            print(f"Its token is REMIT_TOKEN, or else in {settings.home.path}/token.", flush=True)
        else:
            print(f"Ready: {', '.join(services or [])}.", flush=True)
        await stopped.wait()
