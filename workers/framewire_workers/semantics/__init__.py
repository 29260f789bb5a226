"""Turns trees into relations with a domain's learned rules."""
