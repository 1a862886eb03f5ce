"""Writes remit_core.pb and remit_core.contracts from proto/."""

import re
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from google.protobuf.descriptor_pb2 import FileDescriptorProto, FileDescriptorSet

from remit_core.binding import snake_case

ROOT = Path(__file__).parent.parent
PROTO = ROOT / "proto"
CORE = ROOT / "lib/remit_core"

HEADER = '''"""The services' contracts, as protocols. `make proto` writes this file from proto/."""

from collections.abc import AsyncGenerator, AsyncIterator
from typing import Protocol

from remit_core.binding import contract
from remit_core.pb import {modules}
'''


def module_of(file: FileDescriptorProto) -> str:
    return f"{Path(file.name).stem}_pb2"


def protocols(file: FileDescriptorProto) -> Iterator[str]:
    module = module_of(file)
    for service in file.service:
        yield f"@contract({module}.DESCRIPTOR)"
        yield f"class {service.name.removesuffix('Service')}(Protocol):"
        for method in service.method:
            name = snake_case(method.name)
            takes, gives = (f"{module}.{method.name}{end}" for end in ("Request", "Response"))
            if method.client_streaming:
                takes = f"AsyncIterator[{takes}]"
            if method.server_streaming:
                yield f"    def {name}(self, request: {takes}, /) -> AsyncGenerator[{gives}]: ..."
            else:
                yield f"    async def {name}(self, request: {takes}, /) -> {gives}: ..."


def compile_protos(out: Path) -> list[FileDescriptorProto]:
    sources = sorted(PROTO.rglob("*.proto"))
    outputs = [f"--python_out={out}", f"--pyi_out={out}", f"--descriptor_set_out={out}/set"]
    protoc = [sys.executable, "-m", "grpc_tools.protoc", f"-I{PROTO}"]
    subprocess.run([*protoc, *outputs, *sources], check=True)
    return list(FileDescriptorSet.FromString((out / "set").read_bytes()).file)


def main() -> None:
    with tempfile.TemporaryDirectory() as out:
        files = compile_protos(Path(out))
        for stale in (CORE / "pb").glob("*_pb2.py*"):
            stale.unlink()
        # protoc would put the modules inside `remit`, which services may not import.
        for stub in Path(out).rglob("*_pb2.py*"):
            code = re.sub(
                r"from remit\.\w+\.v1 import", "from remit_core.pb import", stub.read_text()
            )
            (CORE / "pb" / stub.name).write_text(code)

    files = sorted((file for file in files if file.service), key=module_of)
    header = HEADER.format(modules=", ".join(map(module_of, files)))
    contracts = CORE / "contracts.py"
    contracts.write_text("\n".join([header, *(line for file in files for line in protocols(file))]))
    for fix in (["check", "--select=I", "--fix"], ["format"]):
        subprocess.run([sys.executable, "-m", "ruff", *fix, "--quiet", contracts], check=True)


if __name__ == "__main__":
    main()
