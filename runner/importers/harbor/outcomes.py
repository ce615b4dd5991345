"""Sorts Harbor's exceptions into outcomes. The reward alone decides the score."""

import re

from runner.importers.harbor.files import Phase
from runner.records.schema import OutcomeName

_BY_NAME: dict[OutcomeName, str] = {
    "timeout": "AgentTimeoutError",
    "cancelled": "CancelledError|KeyboardInterrupt",
    "refusal": "AgentSafetyRefusalError|ContentPolicyViolationError",
    "limit": "(ContextWindow|ContextLength|OutputToken|OutputLength|Budget|MemoryLimit)ExceededError",
    "verifier_error": r"Verifier\w+|RewardFile\w+|AddTestsDirError|DownloadVerifierDirError|RegradeError",
    "agent_error": r"(NonZeroAgentExitCode|BadRequest|UnprocessableEntity|Unsupported\w*Param\w+)Error",
    # Providers and sandboxes, neither of which is the agent's doing.
    "infrastructure_error": (
        r"(Api|API|UnknownApi|Sandbox|Daytona|Modal|E2B|Docker|GKE|SSH|Environment|AgentSetup)\w+"
        r"|\w*(Rpc|Connection|Authentication|RateLimit|InternalServer|BadGateway|ServiceUnavailable)Error"
        r"|(|Model)NotFoundError|PermissionDeniedError|HealthcheckError|RuntimeRequestError|Timeout"
    ),
}
_PATTERNS = {outcome: re.compile(pattern) for outcome, pattern in _BY_NAME.items()}


def outcome_of(error: str, phase: Phase, has_played: bool = False) -> OutcomeName:
    """An exception that we do not know is blamed on the phase in which the trial stopped.

    `has_played` says that the agent ran although the phase has no times for it, as in a regrade.
    """
    for outcome, pattern in _PATTERNS.items():
        if pattern.fullmatch(error):
            return outcome
    if phase.agent_execution is None and not has_played:
        return "infrastructure_error"
    return "verifier_error" if phase.verifier and not phase.verifier_result else "agent_error"
