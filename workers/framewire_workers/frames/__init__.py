"""Assembles relations into frames."""
