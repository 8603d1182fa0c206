"""What we send, where it goes, and the outbox that gets it there."""
