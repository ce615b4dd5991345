"""Plumbing of the generator: the process pool, the folders of a site, and how numbers are written."""
