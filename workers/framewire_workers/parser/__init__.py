"""Tags, names and parses written sentences."""
