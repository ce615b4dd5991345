"""The process around the `proofboard` command."""

import gc
import os
import sys


def run() -> None:
    # Imports and records make many objects and almost no cycles, so collecting seldom is much faster.
    gc.set_threshold(200_000, 30, 30)
    # DuckDB takes Python's lock between the steps of a query, and would wait 5 ms for it each time.
    sys.setswitchinterval(0.0002)
    # We use no plugin, and pydantic would search every installed package for one.
    os.environ.setdefault("PYDANTIC_DISABLE_PLUGINS", "__all__")
    # Our matrices are small, and we use the cores for whole runs and tasks.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    from generator.cli import main

    try:
        main(prog_name="proofboard")
    finally:
        gc.freeze()  # Spares the interpreter its last pass over every object.


if __name__ == "__main__":
    run()
