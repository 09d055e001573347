"""How messages reach the service."""
