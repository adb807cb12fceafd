"""Files that hold secrets, told by name."""

import re

from atref.files.paths import slashed

_SECRET = re.compile(
    r"""/(?:
        \.env(?:\.(?!(?:.*\.)?(?:example|sample|template|tmpl|dist|defaults|md|ts|js)$)[^/]+)?
      | (?!(?:example|sample|template|defaults?)\.)[^/.]+\.env
      | \.(?:envrc|netrc|npmrc|pypirc|pgpass|htpasswd|git-credentials|claude\.json|dev\.vars)
      | \.?(?:credentials?|secrets?)(?:\.(?:json|ya?ml|toml|ini|txt))?
      | (?:client_secret|service[-_]?account)[^/]*\.json
      | id_(?:rsa|dsa|ecdsa|ed25519)
      | [^/]+\.(?:pem|key|p12|pfx|ppk|jks|keystore|tfstate)
      | \.(?:ssh|gnupg)/[^/]+(?<!\.pub)
      | \.kube/config | \.docker/config\.json | \.config/gh/hosts\.yml
    )$""",
    re.VERBOSE | re.IGNORECASE,
)


def is_sensitive(*names_of_one_file: str) -> bool:
    return any(_SECRET.search(slashed(path)) for path in names_of_one_file)
