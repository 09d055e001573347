"""engineeringCheck: how a project is built, tested, shipped and configured."""
