"""JSON-RPC and the MCP lifecycle. No I/O happens here."""
