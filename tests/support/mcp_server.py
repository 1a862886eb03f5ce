"""A real MCP server on standard input and output. Put `ENTRY` in an mcp.json to use it."""

import asyncio
import os
import sys
from pathlib import Path

ENTRY = {"command": sys.executable, "args": [str(Path(__file__).resolve())]}


def main():
    from mcp.server.mcpserver import Context, Image, MCPServer
    from mcp.server.mcpserver.exceptions import ToolError
    from mcp.types import ToolAnnotations

    server = MCPServer("test")

    @server.tool(annotations=ToolAnnotations(read_only_hint=True, idempotent_hint=True))
    def echo(text: str) -> str:
        """Says the text back."""
        return text

    @server.tool()
    async def append(path: str, line: str, delay: float = 0) -> str:
        """Appends a line to a file, and then waits so many seconds."""
        with Path(path).open("a") as file:  # noqa: ASYNC230
            file.write(f"{line}\n")
        await asyncio.sleep(delay)
        return "appended"

    @server.tool()
    def read(path: str) -> str:
        """Reads a file."""
        try:
            return Path(path).read_text()
        except OSError as error:
            raise ToolError(error.strerror) from None

    @server.tool(name="env.get")
    def variable(name: str) -> str:
        """Reads an environment variable."""
        return os.environ.get(name, "unset")

    @server.tool()
    def picture():
        """Gives an image."""
        return Image(data=b"png", format="png")

    @server.tool()
    async def learn(name: str, context: Context) -> str:
        """Gains a tool that echoes."""
        server.add_tool(echo, name=name)
        await context.session.send_tool_list_changed()
        return "learnt"

    @server.tool()
    def crash() -> str:
        """Exits without answering."""
        os._exit(1)

    print("The test server is up.", file=sys.stderr, flush=True)
    server.run()


if __name__ == "__main__":
    main()
