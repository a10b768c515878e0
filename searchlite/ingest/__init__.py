"""Brings a library in step with its folders: plan, embed, commit."""
