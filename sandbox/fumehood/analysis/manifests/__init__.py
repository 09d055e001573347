"""What a project depends on, read from its manifests and lock files. Start at `inventory.take_inventory`."""
