"""Reads a site's `content/` folder, which holds all that the maintainer decides."""
