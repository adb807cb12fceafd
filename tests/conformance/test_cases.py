"""atref agrees with every stored case."""

import compare
import pytest
import scenario

CASES = scenario.load(scenario.CASE_FILES)


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["name"])
def test_agrees_with_claude_code(case):
    assert compare.differences(compare.in_process, case) == []


def test_each_kind_of_difference_is_noticed():
    case = {
        "files": {"project/CLAUDE.md": "@a.md\n@gone.md\n", "project/a.md": "a"},
        "observed": {"memory": ["project/CLAUDE.md", "project/b.md"]},
        "expect": ["too-deep"],
    }
    assert compare.differences(compare.in_process, case) == [
        "misses memory project/b.md",
        "invents memory project/a.md",
        "does not report too-deep",
        "false alarm missing-target",
    ]
