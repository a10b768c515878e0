"""Bytes to values: pictures, their metadata, sidecars and caption files."""
