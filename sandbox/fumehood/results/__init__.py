"""What the tools return, and how each result lays itself out."""
