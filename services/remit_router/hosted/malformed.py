from remit_router.hosted.draft import Call

_ADVICE = "It was malformed. Make it again, with a tool's exact name and valid JSON arguments."


def malformed(name: str = "") -> Call:
    """Stands for a call that the provider could not make out, so that the model can be told."""
    return Call(name, ["(malformed)"], _ADVICE)
