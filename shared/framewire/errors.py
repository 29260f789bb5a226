"""Errors that a user can fix. Each is one line that names the cause."""


class FramewireError(Exception):
    """The base of every error that the command line shows without a traceback."""


class InputError(FramewireError, ValueError):
    """A document, message or file that cannot be taken as it is."""


class DomainError(FramewireError, ValueError):
    """A domain that is unknown, or a mistake in one of its files."""


class FormatVersionError(FramewireError):
    """Stored data written in a format that this release does not know."""

    def __init__(self, what: str, found: object, known: int) -> None:
        super().__init__(
            f"{what} has format version {found!r}, and this release reads up to {known}: upgrade framewire"
        )
