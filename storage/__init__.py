"""Tables, migrations and queries. No SQL lives outside this package."""
