"""These are the ways in which an episode ends early."""

from runner.records.schema import OutcomeName


class EpisodeEnded(Exception):
    """`kind` is a short name for the record's `error`; the message is redacted before it is stored."""

    def __init__(self, outcome: OutcomeName, kind: str, message: str = "") -> None:
        super().__init__(outcome, kind, message)
        self.outcome, self.kind, self.message = outcome, kind, message


class SandboxFailed(Exception):
    """The sandbox would not start, or died. It is no fault of the agent, so the episode is tried again."""


class Misconfigured(Exception):
    """Every episode like this one would fail alike: a wrong key, an unknown model, a broken image.

    Nothing is recorded and the others are set aside, so the same command carries on once it is mended.
    """


class OverBudget(Exception):
    """Another reply might pass the job's cap. That is no fault of the agent, so nothing is recorded."""


def out_of_time() -> EpisodeEnded:
    return EpisodeEnded("timeout", "AgentTimeout", "The agent ran out of time.")
