from datetime import UTC, datetime
from types import SimpleNamespace

from runner.agents.log import Log
from runner.failures import EpisodeEnded
from runner.jobs.episode import Try, record
from runner.privacy.redaction import Redactor


def test_a_key_that_lies_where_long_text_is_cut_leaves_no_part_behind():
    key = "Q" * 40
    ended = EpisodeEnded("agent_error", "Crash", "." * 4_970 + key)
    attempt = Try(Log(answer=key + "." * 89_970), datetime.now(UTC), ended=ended)
    order = SimpleNamespace(entry=SimpleNamespace(settings={"agent": "a"}), task=SimpleNamespace(name="t"))
    episode = record(order, attempt, [], Redactor([key])).episode
    assert episode.answer.strip(".") == episode.error_message.strip(".") == "[redacted]"
