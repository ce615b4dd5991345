"""Plumbing that knows nothing of evaluations: files, locks, YAML, and how a mistake is put into words."""
