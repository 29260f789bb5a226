"""Topics and relations, found by rules; and how the rules are learned from examples."""
