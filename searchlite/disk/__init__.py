"""The file system: finding files, telling where they are, and writing them whole."""
