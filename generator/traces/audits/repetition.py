"""Checks whether an agent is stuck, over several steps or within one reply."""

from generator.traces.audits.case import Case, Hit, search
from generator.traces.steps import Step

ROUNDS, LONGEST_ROUND = 4, 3
_POLLING = (
    r"(?i)\b(?:sleep|wait|watch|tail|ps|pgrep|jobs|squeue|nvidia-smi|health\w*)\b|(?:[^t] |/|_)status\b"
)
_WAITING_TOOLS = ("output", "wait", "poll", "status", "sleep", "stdin", "process")

REPEATS, LONGEST_UNIT = 8, 400
AT_THE_END, ANYWHERE = 120, 1_000
"""A repetition must be this long. A stuck model goes on until it is cut off, so less will do at the end."""
_PROBE = 24
_RULES_AND_DATA = " \t\r\n-=_*#~.,|+:─━═0123456789[]"


def loop(case: Case) -> Hit | None:
    """Finds the same one to three steps, four times running, with the same output. Waiting is no loop."""
    recent: list[tuple[Step, object]] = []
    streaks = [0] * (LONGEST_ROUND + 1)
    for step in case.steps:
        if step.is_intervention or (step.source == "user" and not step.is_main):
            recent.clear()
        if step.source != "agent":
            continue
        calls = [(call.name, call.command or call.arguments, call.output) for call in step.calls]
        recent.append((step, key := calls or step.message.strip() or step.id))
        for length in range(1, LONGEST_ROUND + 1):
            is_repeat = len(recent) > length and recent[-1 - length][1] == key
            streaks[length] = streaks[length] + 1 if is_repeat else 0
            if streaks[length] == length * (ROUNDS - 1):
                first = [own for own, _ in recent[-length * ROUNDS :][:length]]
                if not any(map(_is_waiting, first)):
                    return Hit(first[0].id, f"{ROUNDS} times running: {', then '.join(map(_words, first))}")
    return None


def _is_waiting(step: Step) -> bool:
    return any(
        (not call.command or search(_POLLING, call.command))
        if call.kind == "shell"
        else any(word in call.name.lower() for word in _WAITING_TOOLS)
        for call in step.calls
    )


def _words(step: Step) -> str:
    return "; ".join(call.command or f"{call.name} {call.arguments}" for call in step.calls) or step.message


def degenerate(case: Case) -> Hit | None:
    """Looks back from the end of each reply, and from every 500th character."""
    for step in case.replies:
        for text in (step.message.rstrip(), step.reasoning.rstrip()):
            if len(text) < AT_THE_END:
                continue
            for end in (len(text), *range(ANYWHERE, len(text), 500)):
                if unit := _repeated(text, end):
                    return Hit(step.id, text, unit * 2)
    return None


def _repeated(text: str, end: int) -> str:
    """Returns the piece of which the text before `end` is a long repetition, if there is one."""
    earlier = text.rfind(text[end - _PROBE : end], max(0, end - _PROBE - LONGEST_UNIT), end - 1)
    if earlier < 0:
        return ""
    unit = text[earlier + _PROBE : end]
    least = AT_THE_END if end == len(text) and unit.strip(_RULES_AND_DATA) else ANYWHERE
    times = max(REPEATS, -(-least // len(unit)))
    return unit if text.endswith(unit * times, 0, end) else ""
