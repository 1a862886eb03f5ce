"""Remit as its users run it: a home, a settings file, and real processes."""

import json
import subprocess
import sys
from contextlib import ExitStack

from remit_core.presence import SERVICES
from tests.support.environment import clean_environment
from tests.support.processes import Brokers, free_port

TOKEN = "owner-token"


class Deployment(ExitStack):
    """`shape` is "command" (no server), "server" (embedded) or "cluster" (a process a service)."""

    def __init__(self, shape, folder, settings, **environment):
        super().__init__()
        self.shape, self.folder, self.home = shape, folder, folder / "home"
        self.home.mkdir(exist_ok=True)
        self.http, self.grpc = (f"127.0.0.1:{free_port()}" for _ in range(2))
        self.environment = clean_environment(REMIT_HOME=self.home, REMIT_TOKEN=TOKEN, **environment)
        self.servers = {}
        self.workspace = self.cwd = folder / "workspace"  # The servers', and the commands'.
        self.workspace.mkdir(exist_ok=True)
        settings += f'\n[server]\nhttp = "{self.http}"\ngrpc = "{self.grpc}"\n'
        if shape == "cluster":
            self.brokers = self.enter_context(Brokers(folder / "nats"))
            settings += self.brokers.settings
        (self.home / "remit.toml").write_text(settings)

    def start(self, *services):
        """Starts whatever serves those services; by default, all that is not running."""
        groups = {"command": [], "server": [""], "cluster": services or SERVICES}[self.shape]
        started = [name for name in groups if name not in self.servers]
        for name in started:
            with (self.folder / f"serve{name}.log").open("a") as log:
                self.servers[name] = self.spawn(
                    "serve", *name.split(), "--json", cwd=self.workspace, stderr=log
                )
        for name in started:
            assert '"ready"' in self.servers[name].stdout.readline(), self.logs()
        return self

    def kill(self, *services):
        """Kills whatever serves those services; by default, everything."""
        for name in services if services and self.shape == "cluster" else list(self.servers):
            _end(self.servers.pop(name))

    def logs(self):
        files = [*self.folder.glob("serve*.log"), *self.home.glob("remit.log")]
        return "".join(file.read_text() for file in files)

    def spawn(self, *arguments, cwd=None, stdin=subprocess.DEVNULL, stderr=subprocess.PIPE):
        process = subprocess.Popen(
            [sys.executable, "-m", "remit", *map(str, arguments)],
            cwd=cwd or self.cwd,
            env=self.environment,
            stdin=stdin,
            stdout=subprocess.PIPE,
            stderr=stderr,
            text=True,
        )
        self.callback(_end, process)
        return process

    def command(self, *arguments, status=0, cwd=None, stdin=""):
        process = self.spawn(*arguments, cwd=cwd, stdin=subprocess.PIPE)
        out, err = process.communicate(stdin, timeout=90)
        assert "Traceback" not in err
        assert process.returncode == status, out + err + self.logs()
        return subprocess.CompletedProcess(arguments, status, out, err)

    def json(self, *arguments, **options):
        return json.loads(self.command(*arguments, "--json", **options).stdout)


def _end(process):
    process.kill()
    process.wait()
    for pipe in (process.stdin, process.stdout, process.stderr):
        if pipe:
            pipe.close()
