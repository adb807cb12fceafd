import random

from atref.syntax import front_matter

KEYS = ["name", "description", "allowed-tools", "true", "Null", "名前", "a b", "a_1"]
PIECES = [
    *["review", "設計", "true", "NULL", "1", "1e3", ".5", "0x1F", "~", "yes", "x²"],
    *[" ", " ", "  ", ":", ": ", "#", " #", '"', "'", "\\", "*", "[", "]", "{", ",", "-", "|"],
    *["\t", "\r", "\x85", "\u2028", "\u3000", "\ufeff", "\udc80"],
]


def test_a_comment_does_not_change_the_fields():
    """A comment also keeps a block from the short cut for flat ones, so PyYAML is the judge."""
    rng, read = random.Random(0), 0
    for _ in range(1500):
        lines = []
        for _ in range(rng.randint(1, 2)):
            value = "".join(rng.choices(PIECES[:2] * 8 + PIECES, k=rng.randint(0, 4)))
            lines.append(
                rng.choice(["{}: {}", "{}: {}", '{}: "{}"']).format(rng.choice(KEYS), value)
            )
        block = rng.choice(["\n", "\r\n", "\n\n"]).join([*lines, ""])
        fields = front_matter.fields(f"---\n{block}---\n", "")
        assert fields == front_matter.fields(f"---\n# Note\n{block}---\n", ""), block
        read += bool(fields)
    assert read > 750
