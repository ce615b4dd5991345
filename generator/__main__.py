"""The process around the `proofboard` command."""

import gc


def run() -> None:
    # Imports and records make many objects and almost no cycles, so collecting seldom is much faster.
    gc.set_threshold(200_000, 30, 30)
    from generator.cli import main

    try:
        main(prog_name="proofboard")
    finally:
        gc.freeze()  # Spares the interpreter its last pass over every object.


if __name__ == "__main__":
    run()
