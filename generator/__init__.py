"""Everything that reads records."""
