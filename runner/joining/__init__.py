"""Makes runs of episodes, so that a board does not depend on the jobs and files that they arrived in.

Start with `intake.py`, which finds each job's benchmark and writes what `changes.py` works out for it. There,
stored and new runs are taken apart into tries (`series.py`), a try that is known already is kept once
(`known.py`), and the tries are sorted into runs again (`runs.py`).
"""
