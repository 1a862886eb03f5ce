"""The hub, where the owner's modules attach. To dispatch, each is a tool provider."""
