"""The JavaScript and CSS that show results, for `framewire web` and for the html format alike."""

from pathlib import Path

VIEWER = Path(__file__).parent
