"""The HTTP API, behind GUANJIA_API_TOKEN."""
