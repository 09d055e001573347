import getpass
import json
import socket

from tests.support import write_tree


def listed(client):
    return {each["uri"]: each["mimeType"] for each in client.request("resources/list")["result"]["resources"]}


def read(client, uri):
    response = client.request("resources/read", uri=uri)
    return response["result"]["contents"][0] if "result" in response else response["error"]["message"]


def test_project_files_are_listed_when_they_exist(serve, root):
    client = serve()
    assert listed(client) == {"mcp://system/info": "application/json"}
    write_tree(root, {"README.md": "# Title\r\n", "pom.xml": "<password>hunter2</password>"})
    assert listed(client) == {
        "mcp://system/info": "application/json",
        "mcp://project/README.md": "text/plain",
        "mcp://project/pom.xml": "application/xml",
    }
    assert read(client, "mcp://project/README.md")["text"] == "# Title\n"
    assert read(client, "mcp://project/pom.xml")["text"] == "<password>[masked]</password>"
    templates = client.request("resources/templates/list")["result"]["resourceTemplates"]
    assert [each["uriTemplate"] for each in templates] == ["mcp://project/{+path}"]


def test_the_template_is_decoded_once_and_keeps_to_the_policy(serve, root, tmp_path):
    write_tree(root, {"a b/说明.txt": "hi\u200b", "100%25.txt": "percent", ".env": "S=1"})
    (tmp_path / "outside").touch()
    client = serve()
    assert read(client, "mcp://project/a%20b/%E8%AF%B4%E6%98%8E.txt")["text"] == "hi⟨U+200B⟩"
    assert read(client, "mcp://project/100%2525.txt")["text"] == "percent"
    assert "denied by the rule" in read(client, "mcp://project/%2Eenv")
    for path in ("../outside", "%2E%2E/outside", tmp_path / "outside"):
        assert "outside the roots" in read(client, f"mcp://project/{path}")
    assert "no resource" in read(client, "file:///etc/hostname")


def test_what_cannot_be_a_resource_is_an_invalid_request(serve, root):
    write_tree(root, {"big.md": "x" * 1_000_000, "folder/a": ""})
    client = serve()
    for name, fault in {"big.md": "Use readFile", "folder": "is a folder"}.items():
        error = client.request("resources/read", uri=f"mcp://project/{name}")["error"]
        assert (error["code"], fault in error["message"]) == (-32602, True)


def test_the_policy_chooses_resources(serve, root):
    write_tree(root, {"README.md": "yes", "pom.xml": "no"})
    (root / "README-link").symlink_to("pom.xml")
    client = serve("--policy", "strict")
    assert list(listed(client)) == ["mcp://project/README.md"]
    for uri in ("system/info", "project/pom.xml", "project/README/../pom.xml", "project/README-link"):
        assert "allows mcp://project/README*" in read(client, f"mcp://{uri}")
    assert "disables readFile" in read(serve(policy="[tools.readFile]\nenabled = false"), "mcp://project/README.md")


def test_system_info_says_nothing_of_who_or_where(serve):
    text = read(serve(), "mcp://system/info")["text"]
    info = json.loads(text)
    assert set(info) == {"python", "system", "processors", "memory", "isolation"}
    assert info["isolation"] == "process"
    assert info["memory"]["totalBytes"] > 0
    assert f'"{getpass.getuser()}"' not in text
    assert f'"{socket.gethostname()}"' not in text


def test_plugin_resources(serve):
    client = serve(plugins=["examples"])
    assert listed(client)["test://static"] == "application/octet-stream"
    assert read(client, "test://static")["blob"] == "AAE="
    assert read(client, "test://item/4%202/data")["text"] == "item 4 2"
