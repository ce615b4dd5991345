"""Plays a plan: which episodes are left, where each is played, and saving it."""
