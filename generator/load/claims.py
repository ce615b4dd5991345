"""What a record claims and may not: a verified mark, or totals that its traces contradict."""

import re
import unicodedata
from collections.abc import Iterator

from runner.base.problems import Problem
from runner.records.schema import Run
from runner.records.settings import as_text

# As a word of its own: "SWE-bench Verified" and "osworld-verified" are names of benchmarks.
_MARK = re.compile(r"(?<![a-z])(?<![a-z0-9][-_])(?<!bench )verified(?![a-z])|[✓✔☑✅🗸🗹]")
# Cyrillic and Greek letters that pass for those of the word.
_LOOKALIKES = str.maketrans("\u0475\u03bd\u0435\u0433\u0456\u03b9\u0131\u0501", "vveriiid")


def false_marks(file: str, run: Run) -> Iterator[Problem]:
    for part, values in (("settings", run.settings), ("conditions", run.conditions), ("labels", run.labels)):
        for name, value in values.items():
            letters = unicodedata.normalize("NFKD", f"{name}: {as_text(value)}").casefold()
            seen = "".join(c for c in letters if unicodedata.category(c) not in ("Cf", "Mn"))
            if _MARK.search(seen.translate(_LOOKALIKES)):
                remedy = "Reword it. Only a maintainer marks an entry verified, in content/curation.yaml."
                yield Problem(
                    file, "could pass for the verified mark", remedy, f"{part}.{name}", code="maintainer-only"
                )
