"""The built-in agent's one tool: finding a command in a reply, and running it."""

from runner.agents.base import Assignment
from runner.agents.conversation import blocks
from runner.failures import out_of_time
from runner.models.base import Call, Json, Reply
from runner.sandboxes.shell import as_told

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
MAX_COMMAND_BYTES = 100_000
_SHELLS = ("", "bash", "sh", "shell")


def first_block(reply: Reply) -> str | None:
    return next((text for language, text in blocks(reply) if language in _SHELLS), None)


def written_call(reply: Reply) -> tuple[str, Json] | None:
    return ("bash", {"command": command}) if (command := first_block(reply)) else None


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
    return as_told(result, seconds, int(assignment.settings["max_output_chars"]))
