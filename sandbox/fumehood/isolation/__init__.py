"""Starting workers and talking to them: one backend per module, behind `Backend`."""
