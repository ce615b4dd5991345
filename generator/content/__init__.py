"""The files of a site's `content/` folder: all that the maintainer decides."""
