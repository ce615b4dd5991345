"""Everything that writes or reads results shares this schema and its store."""
