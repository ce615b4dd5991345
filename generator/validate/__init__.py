"""Checks of a site's files."""
