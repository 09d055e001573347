"""Finding files and looking at their lines."""
