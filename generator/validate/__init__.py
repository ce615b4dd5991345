"""Checks all of a site's files, and submissions to it."""
