"""Finds keys in the environment and in .env files, and says which are missing before anything runs."""

import io
import os
from pathlib import Path

from dotenv import dotenv_values

from runner.base.files import read_text
from runner.base.problems import InputError, Problem
from runner.jobs.matrix import Entry
from runner.privacy.redaction import is_secret_name


def read_secrets(entries: list[Entry], plan_file: Path, site: Path) -> dict[str, str]:
    """The keys that the entries use, and any other in the .env files, all of which are to be redacted.

    The environment comes first, then the file beside the plan, then the site's.
    """
    wanted = {entry.key_variable for entry in entries if entry.key_variable}
    found: dict[str, str] = {}
    for path in (site / ".env", plan_file.parent / ".env"):
        values = dotenv_values(stream=io.StringIO(read_text(path), newline=None)) if path.is_file() else {}
        found |= {
            name: v for name, v in values.items() if v and (name in wanted or is_secret_name(f"env.{name}"))
        }
    found |= {name: os.environ[name] for name in wanted if os.environ.get(name)}
    if missing := sorted(wanted - found.keys()):
        remedy = "Set it in the environment, or in a .env file beside the plan or in the site."
        raise InputError(*(Problem(str(plan_file), f"needs the key {name}", remedy) for name in missing))
    return found
