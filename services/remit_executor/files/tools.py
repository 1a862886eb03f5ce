"""The file tools. Small models read these descriptions, so they are short."""

from remit_core.confinement import reading
from remit_core.declarations import declare
from remit_core.pb.model_pb2 import EFFECT_CHANGES_WORKSPACE, EFFECT_READS_WORKSPACE
from remit_executor.builtin import Builtin
from remit_executor.files import writing

TEXT = {"type": "string"}
OFFSET = {"type": "integer", "minimum": 0, "description": "First line, from 1"}

READ = declare(
    "fs_read",
    "Read a text file or an image.",
    EFFECT_READS_WORKSPACE,
    required={"path": TEXT},
    optional={
        "offset": OFFSET,
        "limit": {"type": "integer", "minimum": 1, "description": "Number of lines"},
    },
)
LIST = declare(
    "fs_list",
    "List the files in a folder.",
    EFFECT_READS_WORKSPACE,
    required={},
    optional={"path": TEXT | {"description": "Default: the workspace"}},
)
WRITE = declare(
    "fs_write",
    "Create a file, or replace all of its content.",
    EFFECT_CHANGES_WORKSPACE,
    required={"path": TEXT, "content": TEXT},
    optional={},
)
EDIT = declare(
    "fs_edit",
    "Replace old_text with new_text in a file. old_text must match exactly, in one place.",
    EFFECT_CHANGES_WORKSPACE,
    required={"path": TEXT, "old_text": TEXT, "new_text": TEXT},
    optional={"replace_all": {"type": "boolean", "description": "Replace every match"}},
)


def all_with(writer: writing.Writer) -> list[Builtin]:
    return [
        Builtin(READ, reading.read),
        Builtin(LIST, reading.list_folder),
        Builtin(WRITE, writer.write, writing.preview_write, records=True),
        Builtin(EDIT, writer.edit, writing.preview_edit, records=True),
    ]
