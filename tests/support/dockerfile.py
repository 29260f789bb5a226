"""Carries out a Dockerfile in a folder, with a new Python environment in place of the base image."""

import json
import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

from support.programs import ROOT

IS_ROOT = os.geteuid() == 0
# The image's user must be able to read Python, and root's own may be in root's home.
BASE_PYTHON = "/usr/bin/python3" if IS_ROOT else sys.executable

_PLACES = re.compile(r"(?<![\w/.])(?=/(?:src|opt|tmp|demo)\b)")
_FOR_DOWNLOADS = re.compile(r"PIP_.*|SSL_CERT_.*|REQUESTS_CA_BUNDLE|\w+_PROXY|HOME", re.IGNORECASE)


class Image:
    """/src, /opt, /tmp and /demo lie under `root`. An instruction that it does not know is an error."""

    def __init__(self, root):
        self.root = root
        self.base = root / "base"
        subprocess.run([BASE_PYTHON, "-m", "venv", self.base], check=True)
        (root / "tmp").mkdir()
        self.user = self.entrypoint = None

    def placed(self, text):
        return _PLACES.sub(str(self.root), text)

    def build(self, dockerfile):
        for line in dockerfile.read_text().replace("\\\n", "").splitlines():
            if line and not line.startswith("#"):
                instruction, _, rest = line.partition(" ")
                getattr(self, f"_{instruction.lower()}")(self.placed(rest))
        self._seal()

    def start(self, arguments, entrypoint=None, environment=None, **options):
        """As the image's user where we may become it, and with the image's variables alone."""
        command = [*(entrypoint or self.entrypoint), *map(self.placed, arguments)]
        identity = {"user": self.user[0], "group": self.user[1], "extra_groups": []} if IS_ROOT else {}
        environment = self.environment | (environment or {})
        return subprocess.Popen(command, env=environment, cwd=self.folder, text=True, **identity, **options)

    def empty_tmp(self):
        shutil.rmtree(self.root / "tmp")
        (self.root / "tmp").mkdir()
        (self.root / "tmp").chmod(0o1777)

    def _from(self, rest):
        assert rest.startswith("python:3.11.")
        shutil.rmtree(self.root / "src", ignore_errors=True)
        self.folder, self.environment = self.root, {"PATH": f"{self.base}/bin:/usr/bin:/bin", "LANG": "C.UTF-8"}

    def _workdir(self, rest):
        self.folder = Path(rest)
        self.folder.mkdir(exist_ok=True)

    def _copy(self, rest):
        match rest.split():
            case [".", "."]:
                for name in re.findall(r"^!(.+)", (ROOT / ".dockerignore").read_text(), re.M):
                    if (ROOT / name).is_dir():
                        shutil.copytree(ROOT / name, self.folder / name, ignore=shutil.ignore_patterns("__pycache__"))
                    else:
                        shutil.copy(ROOT / name, self.folder)
            case ["--from=build", source, target] if source == target:
                # A layer keeps file times to the second.
                for path in Path(source).rglob("*"):
                    os.utime(path, (int(path.lstat().st_mtime),) * 2, follow_symlinks=False)
            case _:
                raise NotImplementedError(f"COPY {rest}")

    def _run(self, rest):
        downloads = {name: value for name, value in os.environ.items() if _FOR_DOWNLOADS.fullmatch(name)}
        subprocess.run(["sh", "-c", rest], env=downloads | self.environment, cwd=self.folder, check=True)

    def _env(self, rest):
        for name, _, value in (setting.partition("=") for setting in shlex.split(rest)):
            self.environment[name] = value.replace("$PATH", self.environment["PATH"])

    def _user(self, rest):
        self.user = [int(number) for number in rest.split(":")]

    def _entrypoint(self, rest):
        self.entrypoint = json.loads(rest)

    def _cmd(self, rest):
        self.default_arguments = json.loads(rest)

    def _seal(self):
        subprocess.run(["chmod", "-R", "a-w", self.root / "opt"], check=True)
        self.empty_tmp()
