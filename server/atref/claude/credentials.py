"""The variables that Claude Code keeps from a server that someone else chose."""

from fnmatch import fnmatchcase

from atref.syntax.regex import lazy

# Its docs name five "such as". The rest were found by trying about 180 likely names on 2.1.358.
_NEVER_SENT = """
    ANTHROPIC_API_KEY ANTHROPIC_AUTH_TOKEN ANTHROPIC_AWS_API_KEY ANTHROPIC_CUSTOM_HEADERS
    ANTHROPIC_FOUNDRY_API_KEY ANTHROPIC_FOUNDRY_AUTH_TOKEN ANTHROPIC_IDENTITY_TOKEN*
    CLAUDE_CODE_CLIENT_CERT CLAUDE_CODE_CLIENT_KEY* CLAUDE_CODE_OAUTH_*TOKEN MCP_CLIENT_SECRET
    AWS_BEARER_TOKEN_BEDROCK AWS_CONTAINER_AUTHORIZATION_TOKEN* AWS_SECRET_ACCESS_KEY
    AWS_SESSION_TOKEN AWS_WEB_IDENTITY_TOKEN_FILE
    CLOUDSDK_AUTH_ACCESS_TOKEN GOOGLE_APPLICATION_CREDENTIALS GOOGLE_GHA_CREDS_PATH
    GOOGLE_OAUTH_ACCESS_TOKEN
    AZURE_CLIENT_CERTIFICATE_PASSWORD AZURE_CLIENT_CERTIFICATE_PATH AZURE_CLIENT_SECRET
    AZURE_FEDERATED_TOKEN_FILE AZURE_PASSWORD IDENTITY_HEADER MSI_SECRET
    BUNDLE_*__* CARGO_REGISTRIES_*_TOKEN CARGO_REGISTRY_TOKEN COMPOSER_AUTH GEM_HOST_API_KEY GOAUTH
    GOPROXY NODE_AUTH_TOKEN NPM_TOKEN NUGET_AUTH_TOKEN PIP_EXTRA_INDEX_URL PIP_INDEX_URL
    POETRY_HTTP_BASIC_* POETRY_PYPI_TOKEN_* PYPI_API_TOKEN PYPI_TOKEN TWINE_PASSWORD TWINE_USERNAME
    UV_INDEX_URL UV_PUBLISH_PASSWORD UV_PUBLISH_TOKEN
    ACTIONS_ID_TOKEN_REQUEST_TOKEN ACTIONS_ID_TOKEN_REQUEST_URL ACTIONS_RUNTIME_TOKEN
    ACTIONS_RUNTIME_URL ALL_INPUTS CONSUL_HTTP_TOKEN GIT_CONFIG_PARAMETERS GIT_CONFIG_VALUE_[0-9]*
    NOMAD_TOKEN OTEL_* SLACK_WEBHOOK_URL SONAR_TOKEN VAULT_TOKEN
    ALL_PROXY HTTP_PROXY HTTPS_PROXY
""".split()
_TELLING_WORDS = ("TOKEN", "SECRET", "PASSWORD", "KEY", "AUTH")
# `https://name:password@host`
_WITH_PASSWORD = lazy(r"[\w+.-]*://[^/]*@")


def reads_as_empty(name: str, value: str | None) -> bool:
    """In a remote server's `url` and `headers`, whether or not it is set."""
    name = name.upper().removeprefix("INPUT_")
    if fnmatchcase(name, "ANTHROPIC_*BASE_URL"):
        return bool(_WITH_PASSWORD.match(value or ""))
    return any(fnmatchcase(name, pattern) for pattern in _NEVER_SENT)


def looks_secret(name: str) -> bool:
    """Such a variable is taken from the `headersHelper` of a project or a plugin."""
    is_telling = any(word in name.upper() for word in _TELLING_WORDS)
    is_gits = name.startswith("GIT_CONFIG_KEY_")
    return (is_telling and not is_gits) or name.upper() == "ANTHROPIC_CUSTOM_HEADERS"
