"""A conversation as far as the file history sees one."""

import os
import stat
import uuid
from pathlib import Path

from remit_core import contracts
from remit_core.journal import Journal
from remit_core.pb import files_pb2 as pb
from remit_core.pb.events_pb2 import ConversationStarted, Event
from tests.executor.caller import Caller


class Chronicle:
    """Each call is a step of its own, at an event of its own."""

    def __init__(self, ports, workspace):
        self.name = uuid.uuid4().hex
        self.stream = Journal(ports).conversation(self.name)
        self.tools = Caller(ports, workspace)
        self.tools.caller.conversation = self.name
        self._files = ports.bus.client(contracts.Files)

    async def start(self):
        start = ConversationStarted(workspace=str(self.tools.workspace))
        await self.note(conversation_started=start)
        return self

    async def note(self, **event):
        await self.stream.append(Event(**event))
        self.tools.sequence = self.stream.head.sequence
        return self.tools.sequence

    async def call(self, tool, **arguments):
        sequence = await self.note(reply={})
        await self.tools.invoke(tool, **arguments)
        return sequence

    async def shell(self, command, **options):
        return await self.call("shell_execute", command=command, **options)

    async def write(self, path, content):
        return await self.call("fs_write", path=path, content=content)

    async def changes(self):
        request = pb.ListChangesRequest(conversation=self.name)
        return (await self._files.list_changes(request)).changes

    async def restore(self, to=0, **options):
        request = pb.RestoreFilesRequest(conversation=self.name, to=to, **options)
        return await self._files.restore_files(request)


def paths(files):
    return [file.path for file in files]


def tree(folder):
    """Every path beneath, with its kind, mode and content."""
    found = {}
    for parent, folders, files in os.walk(folder):
        for path in (Path(parent, name) for name in folders + files):
            mode = path.lstat().st_mode
            content = path.read_bytes() if stat.S_ISREG(mode) else None
            found[str(path.relative_to(folder))] = (
                mode,
                path.readlink() if path.is_symlink() else content,
            )
    return found
