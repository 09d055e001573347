"""trustCheck: what a repository would run, and what it hides."""
