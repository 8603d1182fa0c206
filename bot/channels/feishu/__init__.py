"""飞书 (Feishu)."""
