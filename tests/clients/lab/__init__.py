"""Drives real coding-agent clients, one tool call at a time, from a test that plays their model."""
