"""A library's captions: editing them, and keeping them in step with the files."""
