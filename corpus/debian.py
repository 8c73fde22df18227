"""Fetches packages from Debian sid, on any machine that has apt, without root."""

import argparse
import shutil
import subprocess
import tempfile
from collections.abc import Sequence
from pathlib import Path

from kermes import cache

KEYRING = "/usr/share/keyrings/debian-archive-keyring.gpg"


def machine_mirror() -> str | None:
    """The Debian mirror that this machine's apt uses."""
    if not shutil.which("apt-get"):
        return None
    query = ["apt-get", "indextargets", "--no-release-info", "--format", "$(REPO_URI)"]
    sources = subprocess.run(query, capture_output=True, text=True).stdout.split()
    return next((source for source in sources if source.rstrip("/").endswith("/debian")), None)


def chosen_mirror(parser: argparse.ArgumentParser, given: str | None) -> str:
    """The mirror that a command was given, or else this machine's."""
    if not shutil.which("apt-get") or not (mirror := given or machine_mirror()):
        parser.error("this needs apt, and on a system other than Debian, --mirror")
    return mirror


def unpacked(package: str, mirror: str, into: Path, section: str = "contrib") -> Path:
    """A folder with the files of a binary package, fetched on the first call."""

    def fetch(folder: Path) -> None:
        with tempfile.TemporaryDirectory() as name:
            state = Path(name)
            (state / "lists" / "partial").mkdir(parents=True)
            source = f"deb [signed-by={KEYRING}] {mirror} sid {section}\n"
            (state / "sid.list").write_text(source)
            settings = {
                "Dir::Etc::SourceList": state / "sid.list",
                "Dir::Etc::SourceParts": "-",
                "Dir::State::Lists": state / "lists",
                "Dir::Cache": state,
                "APT::Sandbox::User": "root",
            }
            apt = ["apt-get", "-q", *(f"-o{key}={value}" for key, value in settings.items())]
            subprocess.run([*apt, "update"], check=True)
            subprocess.run([*apt, "download", package], cwd=state, check=True)
            subprocess.run(["dpkg-deb", "--extract", *state.glob("*.deb"), folder], check=True)

    return cache.made_once(into / package, fetch)


def bootstrap(options: Sequence[str], mirror: str, target: Path) -> None:
    """Run mmdebstrap, to make a folder or an archive."""
    query = ["apt-config", "dump", "Acquire::Check-Valid-Until"]
    settings = subprocess.run(query, capture_output=True, text=True).stdout.splitlines()
    inherited = [f"--aptopt={setting}" for setting in settings]
    source = f"deb [signed-by={KEYRING}] {mirror} sid main"
    subprocess.run(["mmdebstrap", *options, *inherited, "sid", target, source], check=True)


def make_root(packages: Sequence[str], mirror: str, root: Path) -> Path:
    """A folder with the files of some packages and of all that they need. None is configured."""
    # Extracting runs none of the packages' scripts, so it needs neither root nor a chroot.
    options = ["--variant=extract", "--mode=chrootless", f"--include={','.join(packages)}"]
    options.append("--format=directory")
    return cache.made_once(root, lambda folder: bootstrap(options, mirror, folder))
