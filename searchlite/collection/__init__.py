"""Looking after the photos: status, thumbnails, duplicates, export and pruning."""
