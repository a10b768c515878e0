"""Finds the files that hold the same picture, and the one to keep."""
