"""Runs plans on a Dask cluster, and kills a worker part way. test_cluster.py isolates its network."""

import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

from distributed import LocalCluster

from generator.cli import main as proofboard
from runner.jobs.job_runs import JobRuns
from tests.model_server import ModelServer, Say
from tests.task_folders import write_plan

WORKER = """
import asyncio, sys
from distributed import Worker

async def work():
    async with Worker(sys.argv[1], host="127.0.0.1", nthreads=2, dashboard_address="127.0.0.1:0") as worker:
        await worker.finished()

asyncio.run(work())
"""


def main(folder, site):
    with ExitStack() as stack:
        local = {"host": "127.0.0.1", "protocol": "tcp", "dashboard_address": "127.0.0.1:0"}
        cluster = stack.enter_context(
            LocalCluster(n_workers=0, scheduler_kwargs={"dashboard": False}, **local)
        )
        # The workers see neither the tasks nor the site.
        apart = ("bwrap", "--dev-bind", "/", "/", "--tmpfs", folder, "--die-with-parent")
        command = (*apart, sys.executable, "-c", WORKER, cluster.scheduler_address)
        workers = [stack.enter_context(subprocess.Popen(command)) for _ in range(2)]
        for worker in workers:
            stack.callback(worker.kill)
        cluster.wait_for_workers(2, timeout=90)

        def run(plan):
            arguments = ["-C", site, "run", str(plan), "--cluster", cluster.scheduler_address]
            proofboard(arguments, standalone_mode=False)

        save = JobRuns.save

        def save_and_kill(*arguments):
            save(*arguments)
            JobRuns.save = save
            workers[0].kill()
            print("Killed a worker.")

        JobRuns.save = save_and_kill
        run(write_plan(folder, runs=2, concurrency=4, hardware="identical"))

        with ModelServer(Say(command="true")) as server:
            settings = {"agent": "terminal", "provider": "vllm", "model": "m", "endpoint": "local"}
            run(write_plan(folder, settings, endpoints={"local": {"url": server.url}}, max_spend_usd=1.9))
            print(f"The model was asked {len(server.requests)} times.")


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2])
