"""What the server does with a request, whichever transport brought it."""
