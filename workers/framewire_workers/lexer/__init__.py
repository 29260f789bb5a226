"""Finds tokens, glossary terms and units with values."""
