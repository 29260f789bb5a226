"""Validates what arrives and cuts it into numbered segments."""
