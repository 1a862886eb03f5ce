"""What tools did to a workspace, and the way back. docs/files.md describes it."""
