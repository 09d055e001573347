import pytest

from fumehood.toolkit import Project, Result, tool
from tests.support import need, skipped, write_tree


def test_each_step_can_open_only_its_own_target(serve, root):
    write_tree(root, {"one.txt": "1", "tree/two.txt": "2"})
    client = serve(plugins=["two_steps"])
    arguments = {"path": "one.txt", "asked": [str(root / "one.txt"), str(root / "tree/two.txt")]}
    result = client.call("look", **arguments, second="tree")
    assert list(skipped(result)) == ["first", "tree/second"]
    assert len(client.call("look", **arguments)["opened"]) == 1
    assert not [each for each in client.request("tools/list")["result"]["tools"] if "follow-up" in each["name"]]
    need(result["isolation"] == "process", "the process backend")
    assert result["opened"] == [["one.txt"], ["two.txt"]]


def test_a_follow_up_must_fit_its_tool():
    @tool()
    def first(project: Project, other: str = "") -> Result:
        return Result()

    def without_result(project: Project) -> Result:
        return Result()

    with pytest.raises(TypeError, match="one of its parameters"):
        first.follow_up(path="another", policy_of="readFile")(without_result)
    with pytest.raises(TypeError, match="the Result that both steps return"):
        first.follow_up(path="other", policy_of="readFile")(without_result)
