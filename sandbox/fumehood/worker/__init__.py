"""What runs on the far side of the wall: the warm parent, confinement, and one call."""
