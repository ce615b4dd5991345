"""Stands in for a sandbox where a test is about the job around it. A real one starts a hundred processes."""

from runner.sandboxes.base import Result


class PretendSandbox:
    """Knows the tasks of `write_task`: their solution or `echo hi` passes, unless the check is `false`."""

    def __init__(self):
        self._files, self._is_solved = {}, False

    @staticmethod
    def check():
        pass

    @classmethod
    def start(cls, spec):
        return cls()

    def put(self, folder, files):
        self._files |= {f"{folder}/{name}": file.data for name, file in files.items()}

    def run(self, script, timeout, *, env=None, user=None):
        self._is_solved |= script == "/solution/solve.sh" or "echo hi > out.txt" in script
        if script != "/tests/test.sh":
            return Result(0, "")
        passes = self._is_solved and b"if false;" not in self._files[script]
        self._files["/logs/verifier/reward.txt"] = b"1" if passes else b"0"
        return Result(0, "checked\n")

    def read(self, path, limit):
        return self._files.get(path)

    def close(self):
        pass
