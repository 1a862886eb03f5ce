def shortened(text: str, longest: int, gap: str = " [...] ") -> str:
    """Its start and its end, in at most so many characters."""
    if len(text) <= longest:
        return text
    tail = max(1, (longest - len(gap)) // 4)
    return f"{text[: 3 * tail]}{gap}{text[-tail:]}"
