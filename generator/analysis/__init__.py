"""The database, and the boards and comparisons that are made of its views."""
