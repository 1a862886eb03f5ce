"""A local program's headless mode as a model."""
