"""Rules on any reference that loads."""

from typing import Any


def __getattr__(name: str) -> Any:
    """Until their users have moved to `catalog.rule_for` and `references.refused`."""
    from atref.model.outcome import Reason
    from atref.rules import catalog, references

    if name == "RULE_OF":
        return {reason: catalog.rule_for(reason) for reason in Reason}
    if name == "skipped":
        return references.refused
    raise AttributeError(name)
