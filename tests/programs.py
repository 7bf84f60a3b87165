"""The programs that the tests run inside muxd, or compare it with.

Run as a script, it installs those that are missing, where that needs no password.
"""

import os
import shutil
import subprocess

# Each with its package on Debian and Ubuntu.
PACKAGES = {
    **{name: name for name in ("bash", "dash", "fish", "tcsh", "zsh")},
    **{name: name for name in ("curl", "fzf", "git", "less", "make", "socat", "tmux", "vim")},
    **{name: name for name in ("chromium", "openssl")},
    "man": "man-db",
    "ssh": "openssh-client",
    "sshd": "openssh-server",
    "systemd-analyze": "systemd",
    "top": "procps",
}


def find(name):
    """An ordinary user's PATH may lack sbin, where sshd is."""
    return shutil.which(name, path=os.environ["PATH"] + ":/usr/sbin" * (name == "sshd"))


def missing():
    return [name for name in PACKAGES if not find(name)]


def install_words(names):
    return ["apt-get", "install", "--no-install-recommends", *(PACKAGES[name] for name in names)]


def _words_to_be_root():
    """None if that would take a password."""
    if os.geteuid() == 0:
        return []
    if shutil.which("sudo") and not subprocess.call(
        ["sudo", "-n", "true"], stderr=subprocess.DEVNULL
    ):
        return ["sudo", "-n"]
    return None


def install():
    names = missing()
    if not names or not shutil.which("apt-get") or (as_root := _words_to_be_root()) is None:
        return
    print("Installing what the tests need:", *(PACKAGES[name] for name in names), flush=True)
    quietly = [*as_root, "env", "DEBIAN_FRONTEND=noninteractive"]
    # If either fails, the tests say what is still missing.
    for words in (["apt-get", "update"], install_words(names)):
        subprocess.run([*quietly, *words, "-qq"], stdin=subprocess.DEVNULL)


if __name__ == "__main__":
    install()
