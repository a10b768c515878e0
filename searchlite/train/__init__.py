"""Losses, fitting and evaluation of the heads."""
