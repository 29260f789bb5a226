"""Documents from bytes and a name. No reader opens a file or an address."""

import io
import zlib
from collections.abc import Callable
from importlib import import_module
from typing import IO

from framewire.errors import InputError
from framewire.formats.options import READERS, ReadOptions
from framewire.formats.recognition import recognise
from framewire.formats.source import Items, Source


def read_documents(data: bytes | IO[bytes], name: str, options: ReadOptions | None = None) -> Items:
    """The documents in `data`, and in place of each bad one an error that names `name`, the place and the cause.

    `name` helps to recognise the format, and is the id of a document whose format gives it none.
    """
    try:
        source = Source(io.BytesIO(data) if isinstance(data, bytes) else data, name, options or ReadOptions())
        module, function = READERS[source.options.format or recognise(source)].split(":")
        read: Callable[[Source], Items] = getattr(import_module(f"framewire.formats.readers.{module}"), function)
        yield from read(source)
    except InputError as error:
        yield error if str(error).startswith(name) else InputError(f"{name}: {error}")
    except (OSError, EOFError, zlib.error) as error:
        yield InputError(f"{name}: cannot be read to its end: {error}")
    except Exception as error:  # a parsing library that trips on one odd input must not stop the others
        yield InputError(f"{name}: the reader failed unexpectedly: {error!r}")
