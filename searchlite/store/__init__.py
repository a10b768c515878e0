"""The SQLite database, which is the only truth in a library."""
