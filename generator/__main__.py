"""Starts the `proofboard` command."""

import os

from generator.cli import main


def run() -> None:
    # Our matrices are small, and the cores are used for whole runs and tasks.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    main(prog_name="proofboard")


if __name__ == "__main__":
    run()
