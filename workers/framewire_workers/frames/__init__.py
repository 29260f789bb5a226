"""Relations, assembled into frames."""
