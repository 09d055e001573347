"""Git history, read from the object files alone. No setting, hook, `gitdir:` or alternate is followed."""
