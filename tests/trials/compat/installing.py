"""Installs the outside software into the scratch folder, each piece when it is first needed."""

import os
import shutil
import subprocess
import sys
import tarfile

TMUX = "3.6a"
SDISTS = {"libtmux": "0.62.0", "tmuxp": "1.76.0"}
_TEST_TOOLS = (
    "gp-libs",
    "pytest",
    "pytest-mock",
    "pytest-rerunfailures",
    "pytest-timeout",
    "typing-extensions",
)
_TMUXINATOR = ("tmuxinator", "ruby-erubis", "ruby-thor", "ruby-xdg")


class Unavailable(Exception):
    """Something cannot be installed here. The message says what, for the user."""


def require(program, purpose):
    if not (path := shutil.which(program)):
        raise Unavailable(f"{program} is needed {purpose}, and is not on the PATH")
    return path


def version_of(program):
    done = subprocess.run([program, "-V"], capture_output=True, text=True)
    return done.stdout.strip()


def real_tmux(scratch):
    """The tmux on the PATH if it is the right release, and otherwise conda-forge's."""
    found = shutil.which("tmux")
    if found and version_of(found) == f"tmux {TMUX}":
        return found
    try:
        return _from_conda(scratch, "tmux", f"={TMUX}") / "tmux"
    except Unavailable as error:
        raise Unavailable(f"{error}\nName a tmux {TMUX} with --tmux.") from None


def fzf(scratch):
    """The folder that holds an fzf which is new enough to have `--tmux`.

    From 0.74 it uses `new-pane` where there is one, and so would not do the same on tmux 3.6a.
    """
    return _from_conda(scratch, "fzf", ">=0.53,<0.74")


def neovim(scratch):
    """The folder that holds nvim."""
    return _from_conda(scratch, "nvim", ">=0.11")


def tmuxinator(scratch):
    """The command and the variables that run Debian's package, unpacked but not installed."""
    ruby = _from_conda(scratch, "ruby", "=3.3") / "ruby"

    def unpack(folder):
        require("apt-get", "to download tmuxinator")
        folder.mkdir()
        _run("apt-get", "download", *_TMUXINATOR, cwd=folder)
        for package in sorted(folder.glob("*.deb")):
            _run("dpkg-deb", "--extract", package, folder)

    usr = _once(scratch / "tmuxinator", unpack) / "usr"
    libraries = [usr / "lib/ruby/vendor_ruby", *usr.glob("share/rubygems-integration/*/gems/*/lib")]
    return [ruby, usr / "bin/tmuxinator"], {"RUBYLIB": os.pathsep.join(map(str, libraries))}


def suites(scratch):
    """A folder with a `venv`, and the sdists unpacked beside it. Wheels leave out the tests."""

    def install(folder):
        _run(sys.executable, "-m", "venv", folder / "venv")
        pip = (folder / "venv/bin/pip", "--disable-pip-version-check")
        editable = []
        for name, version in SDISTS.items():
            wanted = f"{name}=={version}"
            _run(*pip, "download", "--no-deps", "--no-binary", name, wanted, cwd=folder)
            with tarfile.open(folder / f"{name}-{version}.tar.gz") as archive:
                archive.extractall(folder, filter="data")
            editable += ["--editable", folder / f"{name}-{version}"]
        _run(*pip, "install", *_TEST_TOOLS, *editable)

    return _once(scratch / "suites", install)


def _from_conda(scratch, name, constraint):
    def create(folder):
        micromamba = require("micromamba", f"to install {name}{constraint}")
        channel = ("--override-channels", "--channel", "conda-forge")
        _run(micromamba, "create", "--yes", "--prefix", folder, *channel, name + constraint)

    return _once(scratch / name, create) / "bin"


def _once(folder, install):
    """An installation that was cut short has no stamp, and so is done again."""
    stamp = folder / ".installed"
    if not stamp.exists():
        print(f"installing {folder.name}", flush=True)
        shutil.rmtree(folder, ignore_errors=True)
        install(folder)
        stamp.touch()
    return folder


def _run(*argv, cwd=None):
    done = subprocess.run(argv, cwd=cwd, stdin=subprocess.DEVNULL, capture_output=True, text=True)
    if done.returncode:
        output = (done.stdout + done.stderr)[-2000:].strip()
        raise Unavailable(f"`{' '.join(map(str, argv))}` failed:\n{output}")
