"""What a request asks about, and which messages and items answer it. docs/answers.md says how."""
