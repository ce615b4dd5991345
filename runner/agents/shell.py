"""The built-in agent's one tool: finding a command in a reply, and running it."""

import re

from runner.agents.base import Assignment
from runner.agents.models.base import Call, Reply
from runner.agents.models.client import out_of_time

TOOL = {
    "type": "function",
    "function": {
        "name": "bash",
        "description": "Runs a command in a fresh shell, and returns its output and exit code.",
        "parameters": {
            "type": "object",
            "properties": {"command": {"type": "string"}},
            "required": ["command"],
        },
    },
}
MAX_COMMAND_BYTES = 100_000  # Linux passes no longer argument to a program than 128 kB.
_SHELLS = ("", "bash", "sh", "shell")
_BLOCK = re.compile(r"^( *)(`{3,})([^`\n]*)\n(.*?)(^\1\2`*[ \t\r]*$|\Z)", re.M | re.S)


def first_block(reply: Reply) -> str | None:
    """A block may lack its closing fence, which a stop sequence removes, unless the reply was cut short."""
    for indent, _, language, text, fence in _BLOCK.findall(reply.text):
        if language.strip().lower() in _SHELLS and text.strip() and (fence or not reply.cut_short):
            return "\n".join(line.removeprefix(indent) for line in text.rstrip().split("\n"))
    return None


def execute(call: Call, assignment: Assignment) -> str:
    """What the model is told of its call. Its own mistakes are told too, so that it can mend them."""
    command = call.arguments.get("command")
    if call.name != "bash" or not isinstance(command, str):
        return 'Error: the only tool is bash, and its arguments are {"command": "..."}.'
    if "\0" in command or len(command.encode()) > MAX_COMMAND_BYTES:
        return f"Error: a command has at most {MAX_COMMAND_BYTES:,} bytes, and no NUL."
    seconds = min(float(assignment.settings["command_timeout"]), assignment.time_left())
    if seconds <= 0:
        raise out_of_time()
    result = assignment.sandbox.run(command, seconds, user=assignment.user)
    output = shorten(result.output.rstrip(), int(assignment.settings["max_output_chars"]))
    status = (
        f"stopped after {round(seconds, 1):g} seconds"
        if result.timed_out
        else f"exit code {result.exit_code}"
    )
    return f"{output}\n[{status}]" if output else f"[{status}]"


def shorten(text: str, most: int) -> str:
    if len(text) <= most:
        return text
    return f"{text[: most // 2]}\n[{len(text) - most:,} characters left out]\n{text[most // 2 - most :]}"
