"""The formats that documents come in and results go out in."""
