"""Keeps keys, local paths and private hosts out of what is stored and published."""
