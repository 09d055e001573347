"""How a program is put together: its imports, its routes and the mechanisms that it uses."""
