"""Recall by meaning: optional embeddings that propose what a search by words would miss."""
