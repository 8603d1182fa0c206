"""What members tell, quote or paste to a bot that cannot read their group."""
