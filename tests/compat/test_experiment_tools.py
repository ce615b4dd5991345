"""Outside agents are written against these tools. Add to them; never edit them."""

from runner.experiments.tools import TOOLS

FROZEN = {
    "describe": ({}, []),
    "measure": ({"masks": "array"}, ["masks"]),
    "calculate": ({"code": "string"}, ["code"]),
    "submit": ({"table": "object", "estimator": "string"}, []),
}


def test_tools_keep_their_names_and_arguments():
    schemas = {tool.name: tool.schema for tool in TOOLS}
    for name, (arguments, required) in FROZEN.items():
        assert {key: schemas[name]["properties"][key]["type"] for key in arguments} == arguments
        assert schemas[name]["required"] == required
    assert {"ridge-main", "ridge-pair"} <= {*schemas["submit"]["properties"]["estimator"]["enum"]}
