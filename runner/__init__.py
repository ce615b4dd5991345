"""Everything that produces records."""
