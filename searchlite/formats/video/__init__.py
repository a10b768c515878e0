"""Videos, through PyAV. Like all decoding, it runs in a worker process."""
