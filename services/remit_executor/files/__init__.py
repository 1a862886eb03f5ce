"""The workspace's files, and the tools that read and change them."""
