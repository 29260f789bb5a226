"""The framewire command."""
