"""Caption files to (photo, text) pairs, and captions to words."""
