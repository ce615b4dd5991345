"""The terminal agent asks a model for a command, runs it and shows it the output, until it is done."""

from functools import partial

from runner.agents import conversation
from runner.agents.base import Assignment
from runner.failures import out_of_time
from runner.models.base import Call, Json, Reply
from runner.models.options import Number, Rules, Settings
from runner.sandboxes.shell import describe_result

VERSION = "1"
"""Any change to what a model is sent must raise this version, which makes another entry."""

_ROLE = (
    "You complete a task in a Linux terminal, with nobody to ask. Each command runs in a fresh shell: "
    "files last, but variables and `cd` do not. "
)
SYSTEM = {
    "calls": _ROLE + "Run commands with the bash tool. When the task is done, reply without calling it.",
    "shell-block": _ROLE + "To run a command, reply with one fenced ```bash block; you will be shown its "
    "output. Only the first block of a reply runs. When the task is done, reply without a block.",
}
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
_DEFAULTS: Settings = {
    "agent_version": VERSION,
    "tools": "calls",
    "max_steps": 100,
    "command_timeout": 120,
    "request_timeout": 600,
    "max_output_chars": 16_000,
}
_RULES: Rules = {
    "agent_version": (VERSION,),
    "tools": tuple(SYSTEM),
    "command_timeout": Number(0.01, 86_400),
    "max_output_chars": Number(100, whole=True),
}


def complete(settings: Settings) -> Settings:
    return conversation.complete(settings, _DEFAULTS, _RULES, "the terminal agent")


def run(assignment: Assignment) -> None:
    system = SYSTEM[str(assignment.settings["tools"])]
    execute = partial(_execute, assignment=assignment)
    conversation.converse(assignment, conversation.Behaviour(system, [TOOL], _written_call, execute))


def first_block(reply: Reply) -> str | None:
    return next((text for language, text in conversation.blocks(reply) if language in _SHELLS), None)


def _written_call(reply: Reply) -> tuple[str, Json] | None:
    return ("bash", {"command": command}) if (command := first_block(reply)) else None


def _execute(call: Call, assignment: Assignment) -> str:
    """Returns what the model is told of its call, including any mistake that it could mend."""
    command = call.arguments.get("command")
    if call.name != "bash" or not isinstance(command, str):
        return 'Error: the only tool is bash, and its arguments are {"command": "..."}.'
    if "\0" in command or len(command.encode()) > MAX_COMMAND_BYTES:
        return f"Error: a command has at most {MAX_COMMAND_BYTES:,} bytes, and no NUL."
    seconds = min(float(assignment.settings["command_timeout"]), assignment.time_left())
    if seconds <= 0:
        raise out_of_time()
    result = assignment.sandbox.run(command, seconds, user=assignment.user)
    return describe_result(result, seconds, int(assignment.settings["max_output_chars"]))
