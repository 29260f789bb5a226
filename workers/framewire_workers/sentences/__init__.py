"""Finds sections, paragraphs and sentences in written text."""
