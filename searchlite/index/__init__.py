"""FAISS indexes, derived from the database, that name a search's candidates."""
