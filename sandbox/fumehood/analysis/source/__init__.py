"""Source files: their languages, lines and origin."""
