"""Brings a library in step with its folders: plan, read, commit."""
