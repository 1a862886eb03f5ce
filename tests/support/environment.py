import os

KEPT = ("PATH", "HOME", "LANG", "TMPDIR", "REQUESTS_CA_BUNDLE")
KEPT_PREFIXES = ("HF_HUB_", "SSL_CERT_", "PYTEST_")


def clean_environment(**extra):
    """This process's environment without any key, model or REMIT variable."""
    kept = {k: v for k, v in os.environ.items() if k in KEPT or k.startswith(KEPT_PREFIXES)}
    return kept | {name: str(value) for name, value in extra.items()}
