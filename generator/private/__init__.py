"""Keeps private tasks out of all that is published.

No page knows of them. A site that has any is copied without them, and that copy is what gets published.
The copy is a site like any other, with the same scores.

A task is private in every version of its benchmark, and in any other benchmark that has a task of that name.
Where a benchmark has a private task, so is any task that a run played and no version lists. Its name becomes
`private-task` wherever else it stands, unless it is a number or under four characters. If a setting or an id
holds the name, the build stops. Its category, family and rewards are shown only if a public task has them
too, or `metrics` declares the reward. A ruling on it loses its reason, and a run that played it loses its
link to an outside viewer.

`query`, `show`, `compare`, `validate` and `run` use the real names. `validate/public_log.py` keeps them out
of what `validate` and `build` print in CI.
"""

from generator.private.copy import folder_of_copy, remove_copy, write_copy
from generator.private.veil import has_private_tasks, may_have_private_tasks

__all__ = ["folder_of_copy", "has_private_tasks", "may_have_private_tasks", "remove_copy", "write_copy"]
