"""Streamable HTTP, with its authentication and load control. Serving stdio imports none of this."""
