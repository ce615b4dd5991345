"""Where downloads and built environments are kept between jobs. Any of it can be deleted between them."""

import os
from pathlib import Path


def cache_folder(name: str) -> Path:
    folder = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "proofboard", name).absolute()
    folder.mkdir(parents=True, exist_ok=True)
    return folder
