"""Makes runs of episodes, so that a board does not depend on the jobs and files that they arrived in.

Stored runs and new ones are taken apart into tries (`series`). A try that is known already is kept once
(`pool`). The tries are then dealt into runs again (`dealing`), and those are put together (`assembly`).
"""
