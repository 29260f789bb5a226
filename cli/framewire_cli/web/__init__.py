"""The page that `framewire web` serves. What it shares with `extract --to html` is in `framewire.formats.viewer`."""
