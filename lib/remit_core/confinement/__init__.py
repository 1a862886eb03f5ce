"""Reading and writing inside one folder, for the executor's tools and for mounts."""
