"""Where atref keeps what the user has granted it."""

import os


def approvals_file() -> str:
    return os.path.join(_state_folder(), "approvals.json")


def sign_ins_file() -> str:
    """The SDK's store chooses the file's name."""
    return os.path.join(_state_folder(), "sign-ins", "oauth.sqlite3")


def _state_folder() -> str:
    # A relative folder would be found in the repository, which could then approve itself.
    chosen = os.environ.get("ATREF_STATE_DIR", "")
    if os.path.isabs(chosen):
        return chosen
    import platformdirs

    return platformdirs.user_state_dir("atref", appauthor=False)
