"""Groups mentions into entities, merges frames of one topic and writes the result."""
