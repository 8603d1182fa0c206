"""The application: minutes, answers, model client, channels, service and command line."""
