"""Reading messages into the ledger, and minutes as a view of it."""
