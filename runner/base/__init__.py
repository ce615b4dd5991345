"""This plumbing knows nothing of evaluations. It handles files, locks, YAML and the wording of mistakes."""
