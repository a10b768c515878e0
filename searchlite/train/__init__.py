"""Fits the heads to captions or to edited views, and measures them."""
