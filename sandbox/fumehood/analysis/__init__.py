"""The work behind the tools. Only workers import it."""
