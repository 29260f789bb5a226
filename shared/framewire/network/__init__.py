"""The one small network that the parser and speech stages run."""
