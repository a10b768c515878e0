"""Words: their particles, and the correction of each language's vectors."""
