"""Plain tables on standard output."""

from collections.abc import Iterable, Sequence

import click


def print_table(header: Sequence[object], rows: Iterable[Sequence[object]]) -> None:
    """The first column is aligned left and the others right. An empty line follows."""
    lines = [[str(cell) for cell in row] for row in (header, *rows)]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    for label, *cells in lines:
        click.echo("  ".join([label.ljust(widths[0]), *map(str.rjust, cells, widths[1:])]))
    click.echo()
