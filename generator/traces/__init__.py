"""Reads from a trace how an agent got to its answer: its process metrics, markers and audit flags."""
