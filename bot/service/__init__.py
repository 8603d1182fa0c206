"""The long-running process: HTTP server, clock and workers."""
