"""Running the service for years: backups, housekeeping, erasure, logs and metrics."""
