"""What a workspace has to tell an agent: its AGENTS.md files and its skills."""
