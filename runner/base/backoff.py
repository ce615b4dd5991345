"""Decides how long to wait before another try."""

import random

from pydantic import Field

from runner.base.model import Model

LONGEST_RETRY_AFTER = 3_600


class RetryPolicy(Model):
    attempts: int = Field(3, ge=0, le=100)
    """This counts the retries after the first try."""
    wait: float = Field(2, ge=0)
    max_wait: float = Field(60, ge=0)

    def delay(self, retry: int, retry_after: float | None = None) -> float:
        """Returns the seconds before a retry, counted from 1. They double, and are at least `retry_after`."""
        own = min(self.max_wait, self.wait * 2.0 ** (retry - 1)) * random.uniform(0.75, 1)
        return max(own, min(retry_after or 0, LONGEST_RETRY_AFTER))
