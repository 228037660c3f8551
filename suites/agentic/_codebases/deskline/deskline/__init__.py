"""A help desk on SQLite."""
