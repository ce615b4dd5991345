"""The process around the `proofboard` command."""

import atexit
import gc
import os
import sys

from generator.exit_codes import STOPPED


def run() -> None:
    # Imports and records make many objects and almost no cycles, so collecting seldom is much faster.
    gc.set_threshold(200_000, 30, 30)
    # DuckDB takes Python's lock between the steps of a query, and would wait 5 ms for it each time.
    sys.setswitchinterval(0.0002)
    # We use no plugin, and pydantic would search every installed package for one.
    os.environ.setdefault("PYDANTIC_DISABLE_PLUGINS", "__all__")
    # Our matrices are small, and we use the cores for whole runs and tasks.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    status: list[int] = []
    atexit.register(_leave, status)  # The first to be registered is the last to run.
    try:
        from generator.cli import main

        main(prog_name="proofboard")
    except KeyboardInterrupt:  # Before any command began.
        raise SystemExit(STOPPED) from None
    except SystemExit as end:
        status += [end.code] if isinstance(end.code, int) else []
        raise


def _leave(status: list[int]) -> None:
    """After an orderly end, spares the interpreter freeing every object and module one by one."""
    if status:
        sys.stdout.flush()
        sys.stderr.flush()
        os._exit(*status)


if __name__ == "__main__":
    run()
