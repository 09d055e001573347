"""From policy files to the Grant of one call."""
