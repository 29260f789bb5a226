"""Finds sentences and their trees together in recogniser output."""
