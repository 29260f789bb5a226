"""Scores results against annotated documents."""
