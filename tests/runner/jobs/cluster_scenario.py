"""Runs a plan on a Dask cluster and kills a worker part way. test_cluster.py isolates its network."""

import subprocess
import sys
from contextlib import ExitStack

from distributed import Client

ADDRESS = "tcp://127.0.0.1:8786"


def main(hidden, site, plan):
    with ExitStack() as stack:

        def start(*command, **streams):
            process = stack.enter_context(
                subprocess.Popen(command, text=True, **streams or {"stderr": subprocess.DEVNULL})
            )
            stack.callback(process.kill)
            return process

        dask = (sys.executable, "-m", "dask")
        start(
            *dask,
            "scheduler",
            "--host",
            "127.0.0.1",
            "--port",
            "8786",
            "--no-dashboard",
            "--dashboard-address",
            "127.0.0.1:0",
        )
        # The workers see neither the tasks nor the site.
        apart = ("bwrap", "--dev-bind", "/", "/", "--tmpfs", hidden, "--die-with-parent")
        worker = (
            *dask,
            "worker",
            ADDRESS,
            "--host",
            "127.0.0.1",
            "--nthreads",
            "2",
            "--no-nanny",
            "--no-dashboard",
        )
        workers = [start(*apart, *worker, "--dashboard-address", "127.0.0.1:0") for _ in range(2)]
        with Client(ADDRESS, timeout=90) as client:
            client.wait_for_workers(2, timeout=90)
        runner = start(
            sys.executable,
            "-m",
            "generator",
            "-C",
            site,
            "run",
            plan,
            "--cluster",
            ADDRESS,
            stderr=subprocess.PIPE,
        )
        for line in runner.stderr:
            print(line, end="")
            if line.startswith("[3/"):
                workers[0].kill()
                print("Killed a worker.")
        sys.exit(runner.wait())


if __name__ == "__main__":
    main(*sys.argv[1:])
