import pytest

from atref.claude.sensitive import is_sensitive

SECRET = """
    .env .ENV .env.local .env.production.local .env_backup .env-prod .env~ .env2 .envrc.local
    prod.env prod.local.env app.env.bak env.local .flaskenv .Renviron .dev.vars.staging
    http-client.private.env.json .netrc _netrc .npmrc .pgpass .s3cfg .zsh_history .vault-token
    credentials .aws/credentials gcp-credentials.json secrets.yaml secrets.prod.yml prod.secret.exs
    .streamlit/secrets.toml client_secret_1.json app-firebase-adminsdk-1.json auth.json
    android/key.properties id_rsa deploy_ed25519 id_rsa.bak example.com.key config/master.key
    AuthKey.p8 vault.kdbx prod.tfvars terraform.tfstate.backup .ssh/example .kube/config
"""
HARMLESS = """
    .env.example .env.local.example .env_sample .env-template .env.dist .env.defaults example.env
    sample.local.env .env.schema .env.md .env.d.ts next-env.d.ts vite.env.ts src/env.py
    .environment.md .envelope secrets.md secrets.ts secrets.example.yaml example.tfvars history
    credentials.json.example id_rsa.pub .ssh/id_rsa.pub keys.md design-tokens.json package.json
    secrets/README.md .env/lib/a.txt
"""


@pytest.mark.parametrize(("names", "is_secret"), [(SECRET, True), (HARMLESS, False)])
def test_secrets_are_told_by_name(names, is_secret):
    assert [name for name in names.split() if is_sensitive(f"/p/{name}") != is_secret] == []
