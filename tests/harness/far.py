"""Another host: a real sshd on loopback, behind a network that the test controls."""

import os
import shlex
import shutil
import socket
import subprocess
from contextlib import contextmanager

import programs

from harness import processes
from harness.mux import MUXCTL
from harness.network import Network
from harness.terminal import DEVICE_ATTRIBUTES
from harness.waiting import wait_for


class Far:
    """The host `name` logs this user in to `mux`'s environment. `ssh` starts such a command."""

    def __init__(self, mux, name):
        self.mux, self.name = mux, name
        self.keys = mux.directory / "ssh"
        self.config = self.keys / "config"
        self.ssh = ["ssh", "-F", self.config]
        self.network = self.port = None

    def make_key(self, name, passphrase=""):
        for path in self.keys.glob(f"{name}*"):
            path.unlink()
        keygen = ["ssh-keygen", "-qt", "ed25519", "-a", "1", "-N", passphrase]
        subprocess.run([*keygen, "-f", self.keys / name], check=True)

    def configure(self, *lines):
        """Lines for ssh's config, which come before the usual ones and so win."""
        self.config.write_text("\n".join(lines) + "\n" + self.config.read_text())

    def log_in_with(self, shell="sh", path="$PATH", **variables):
        """From now on, a command is run by this shell, and with these variables."""
        settings = " ".join(f"{name}={value}" for name, value in variables.items())
        start = f"exec /usr/bin/env PATH={path} {settings} {shutil.which(shell)}"
        (self.keys / "login").write_text(f'{start} -c "$SSH_ORIGINAL_COMMAND"')
        key = (self.keys / "user.pub").read_text().rpartition('" ')[2]
        (self.keys / "user.pub").write_text(f'command=". {self.keys}/login" {key}')

    def reach_from(self, near, *others):
        """Let the muxctl of another `Mux` reach this host, and those `others`."""
        config = near.home / "ssh_config"
        config.write_text("".join(f"Include {each.config}\n" for each in (self, *others)))
        near.env["MUXD_SSH"] = shlex.join(["ssh", "-F", str(config)])

    def start_sshd(self):
        """Returns its port."""
        keys = self.keys
        keys.mkdir(mode=0o700)
        self.make_key("host")
        self.make_key("user")
        with socket.create_server(("127.0.0.1", 0)) as probe:
            port = probe.getsockname()[1]
        settings = " ".join(f'"{name}={value}"' for name, value in self.mux.env.items())
        (keys / "sshd_config").write_text(f"""
            ListenAddress 127.0.0.1:{port}
            HostKey {keys}/host
            AuthorizedKeysFile {keys}/user.pub
            AuthenticationMethods publickey
            PidFile none
            PermitUserRC no
            MaxStartups 100
            # The keys are under /tmp, to which anyone may write.
            StrictModes no
            SetEnv {settings}
        """)
        if os.geteuid() == 0:
            # Root's sshd confines itself to this empty directory, which only its service creates.
            os.makedirs("/run/sshd", mode=0o755, exist_ok=True)
        log = keys / "log"
        with log.open("w") as file:
            argv = [programs.find("sshd"), "-De", "-f", keys / "sshd_config"]
            sshd = self.mux.spawn(argv, stderr=file)
        wait_for(lambda: "Server listening" in log.read_text() or sshd.poll(), log.read_text)
        assert sshd.poll() is None, log.read_text()
        return port


@contextmanager
def far_host(mux, name="far"):
    """Any host whose name is this one's and then a hyphen is the same host."""
    far = Far(mux, name)
    far.port = far.start_sshd()
    with Network(far.port) as far.network:
        (far.keys / "known_hosts").write_text(f"{name} {(far.keys / 'host.pub').read_text()}")
        far.config.write_text(f"""
            Host {name} {name}-*
            HostName 127.0.0.1
            Port {far.network.port}
            HostKeyAlias {name}
            UserKnownHostsFile {far.keys}/known_hosts
            IdentityFile {far.keys}/user
            IdentityAgent none
            KexAlgorithms curve25519-sha256
        """)
        yield far


def attach(near, mux, *words, host="far", answers=DEVICE_ATTRIBUTES, **options):
    """A terminal on `near` that is attached to `mux`'s server, on that host.

    The server lists a client before its answer has crossed the network, and a cut at that moment
    is a failed attach. muxctl passes on the terminal's name only once it has that answer.
    """
    answers = {b"\x1b[>q": b"\x1bP>|test\x1b\\"} | answers
    terminal = near.terminal(MUXCTL, "-H", host, "attach", *words, answers=answers, **options)

    def is_joined():
        named = "#{?client_termtype,#{client_tty},}"
        return mux.client(terminal) and terminal.name in mux.read("clients", "-F", named).split()

    wait_for(lambda: terminal.raw and is_joined(), "the attach")
    return terminal


def sshs_of(near):
    """The pids of the ssh processes that this `Mux`'s muxctl has started, and of their watchers."""
    found = []
    for pid in processes.started_in(near.directory):
        words = processes.command_line(pid)
        if words[:1] == [b"ssh"] or (words[:2] == [b"/bin/sh", b"-c"] and b"muxctl" in words):
            found.append(pid)
    return found
