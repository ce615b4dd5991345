"""Starts the `proofboard` command."""

import gc
import os

from generator.cli import main


def run() -> None:
    # Our matrices are small, and the cores are used for whole runs and tasks.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Records are many small objects with no cycles. Collecting seldom saves a fifth of an import's time.
    gc.set_threshold(100_000)
    main(prog_name="proofboard")


if __name__ == "__main__":
    run()
