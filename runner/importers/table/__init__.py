"""A plain table of episodes, as CSV or JSON Lines."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from runner.importers.base import Folder
from runner.importers.table.columns import bare_name, names_a_score, names_a_task
from runner.importers.table.rows import SUFFIXES
from runner.importers.table.runs import convert
from runner.records.model import plain_key
from runner.records.problems import warning

__all__ = ["convert", "find"]


def find(folder: Folder) -> Iterator[Path]:
    """Among other results a table is most often their summary, so there it is only pointed out."""
    if folder.is_one_file:
        yield from map(folder.take, folder.ending_in(*SUFFIXES))
        return
    shown = {name for name in os.listdir(folder.path) if not name.startswith((".", "__MACOSX"))}
    stands_alone = folder.is_top and shown == set(folder.files)
    for name in folder.ending_in(*SUFFIXES):
        words = [plain_key(word) for word in re.split(r'[,;\t|"\r\n]', folder.head(name)) if bare_name(word)]
        if not (names_a_task(words) and names_a_score(words)):
            continue
        if stands_alone:
            yield folder.take(name)
        else:
            cause = "looks like a table of episodes, and was skipped"
            folder.report.append(warning(folder.path / name, cause, "To import it, name it as a SOURCE."))
