"""From a question to ranked photos, captions or labels."""
