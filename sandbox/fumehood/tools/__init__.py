"""One short declaration per tool. Every module here is loaded; each body imports its own analysis."""
