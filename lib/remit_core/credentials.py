"""Which files usually hold credentials. Touching one always takes a yes."""

import fnmatch
import os
import re
from pathlib import PurePath

_FOLDERS = {".aws", ".azure", ".docker", ".gnupg", ".kube", ".password-store", ".ssh", "gcloud"}
_FILES = (
    ".env .env.* *.env .envrc .git-credentials .htpasswd .my.cnf .netrc .npmrc .pgpass .pypirc "
    "*.jks *.kdbx *.key *.keystore *.p12 *.pem *.pfx *.tfstate *.tfvars id_dsa id_ecdsa* "
    "id_ed25519* id_rsa* credentials credentials.json credentials.toml credentials.y*ml "
    "kubeconfig secrets.json secrets.toml secrets.y*ml service-account*.json"
)
_HARMLESS_ENDINGS = (".example", ".pub", ".sample", ".template")
_FILE = re.compile("|".join(map(fnmatch.translate, _FILES.split())))


def is_credential(path: str | PurePath) -> bool:
    *folders, name = os.path.normpath(path).lower().split("/")
    if not _FOLDERS.isdisjoint([*folders, name]):
        return True
    return bool(_FILE.match(name)) and not name.endswith(_HARMLESS_ENDINGS)
