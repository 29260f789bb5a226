"""Training of the network. Needs the `train` extra; nothing here is imported at run time."""
