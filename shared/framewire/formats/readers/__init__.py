"""One module for each family of input formats. Each is imported only when its format is met."""
