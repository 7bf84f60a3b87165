"""System calls, most of which differ between Linux and macOS. The macOS forms are untested."""

import ctypes
import os
import re
import resource
import select
import signal
import struct
import sys
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from functools import partial
from itertools import takewhile

LINUX = sys.platform == "linux"
IUTF8 = 0o40000  # the same on both; termios has it from Python 3.13
# Parts of the names of kernel functions in which a process sleeps, as /proc/PID/wchan gives them.
_WAITS_FOR_CHILDREN = (b"do_wait", b"sigsuspend", b"pipe", b"futex")
_WAITS_FOR_NO_KEY = (*_WAITS_FOR_CHILDREN, b"nanosleep", b"epoll", b"ep_poll")
# A terminal in line mode drops what a line has beyond this many bytes.
MAX_CANON = 4096 if LINUX else 1024
_CTL_KERN = 1
_KERN_PROCARGS2 = 49
_MFD_CLOEXEC = 1
_M_ARENA_MAX = -8
_SCHED_SETATTR = {"x86_64": 314, "aarch64": 274}  # the call's number: Python has no wrapper for it
# A struct sched_attr: size, policy, flags, nice, priority, runtime (a turn), deadline and period.
_SCHED_ATTR = struct.Struct("IIQiIQQQ")
_RESET_ON_FORK = 1
_SHORTEST_TURN_NS = 100_000  # the least that the kernel grants
_PIDFD_OPEN = 434  # the call's number, on x86-64 and ARM64 alike
# Only a process's parent is told how it has ended. For anyone else, this stands for its status.
UNKNOWN_STATUS = -1
_OVERFLOW = -1  # in place of a watch, when inotify has lost events
_INOTIFY_EVENT = struct.Struct("iIII")  # the watch, the event, a cookie, and the length of a name


def memory_file(name: str) -> int:
    """A nameless file that lives in memory (on macOS, an unlinked temporary file)."""
    # Not os.memfd_create: a Python built for an old glibc, as conda-forge's is, lacks it.
    libc = ctypes.CDLL(None, use_errno=True)
    if hasattr(libc, "memfd_create"):
        fd: int = libc.memfd_create(name.encode(), _MFD_CLOEXEC)
        if fd < 0:
            raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
        return fd
    import tempfile

    with tempfile.TemporaryFile(prefix=name) as file:
        return os.dup(file.fileno())


def name_process(name: bytes) -> None:
    """For `top` and `pgrep`, and so that `killall python` passes this process by."""
    with suppress(OSError), open("/proc/self/comm", "wb") as file:
        file.write(name)


def ask_for_short_turns(pid: int) -> None:
    """From Linux 6.12, such a process takes a busy processor at once when it wakes.

    It gets no more time in all, and its children are ordinary.
    """
    call = _SCHED_SETATTR.get(os.uname().machine)
    with suppress(OSError):
        if sys.platform == "linux" and call and os.sched_getscheduler(pid) == os.SCHED_OTHER:
            nice = os.getpriority(os.PRIO_PROCESS, pid)
            wanted = _SCHED_ATTR.pack(
                _SCHED_ATTR.size, os.SCHED_OTHER, _RESET_ON_FORK, nice, 0, _SHORTEST_TURN_NS, 0, 0
            )
            ctypes.CDLL(None).syscall(call, pid, wanted, 0)


def share_one_heap() -> None:
    """glibc gives each thread a heap of its own, whose free memory is of no use to the others."""
    if LINUX:
        ctypes.CDLL(None).mallopt(_M_ARENA_MAX, 1)


def give_back_free_memory() -> None:
    """glibc keeps what is freed in the middle of its heap, as after a snapshot, until asked."""
    if LINUX:
        ctypes.CDLL(None).malloc_trim(0)


def watch_exit(pid: int) -> int:
    """A descriptor that is readable once the process has ended, whoever its parent is.

    Raises ProcessLookupError if it is gone already.
    """
    if sys.platform != "linux":
        with closing(select.kqueue()) as queue:
            change = select.kevent(pid, select.KQ_FILTER_PROC, fflags=select.KQ_NOTE_EXIT)
            queue.control([change], 0)
            return os.dup(queue.fileno())
    # Not os.pidfd_open, which a Python built for an old Linux lacks.
    fd: int = ctypes.CDLL(None, use_errno=True).syscall(_PIDFD_OPEN, pid, 0)
    if fd < 0:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
    return fd


def process_directory(pid: int) -> bytes:
    """A process's working directory, or nothing if it cannot be known."""
    if not LINUX:
        info = ctypes.create_string_buffer(2352)  # PROC_PIDVNODEPATHINFO; the path is at 152
        ctypes.CDLL(None).proc_pidinfo(pid, 9, ctypes.c_uint64(0), info, len(info))
        return info.raw[152:].partition(b"\0")[0]
    try:
        return os.readlink(b"/proc/%d/cwd" % pid)
    except OSError:
        return b""


def process_argv(pid: int, whole: bool = False) -> list[bytes]:
    """A process's command line, or nothing if it cannot be known."""
    if not LINUX:
        return split_process_arguments(_process_arguments(pid))[0]
    return _about(pid, "cmdline", -1 if whole else 4096).split(b"\0")[:-1]


def process_environment(pid: int) -> dict[bytes, bytes]:
    """The variables that a process started with."""
    if LINUX:
        settings = _about(pid, "environ", -1).split(b"\0")
    else:
        settings = split_process_arguments(_process_arguments(pid))[1]
    return dict(each.partition(b"=")[::2] for each in settings)


def _process_arguments(pid: int) -> bytes:
    """On macOS. Of another user's process there are none."""
    sysctl = ctypes.CDLL(None).sysctl
    name = (ctypes.c_int * 3)(_CTL_KERN, _KERN_PROCARGS2, pid)
    size, nothing = ctypes.c_size_t(os.sysconf("SC_ARG_MAX")), ctypes.c_size_t(0)
    buffer = ctypes.create_string_buffer(size.value)
    has_failed = sysctl(name, len(name), buffer, ctypes.byref(size), None, nothing)
    return b"" if has_failed else ctypes.string_at(buffer, size.value)


def split_process_arguments(data: bytes) -> tuple[list[bytes], list[bytes]]:
    """The words and the variables in macOS's answer.

    That is a count of the words, the program's path, padding, the words, and then the variables.
    """
    count = int.from_bytes(data[:4], sys.byteorder)
    strings = data[4:].partition(b"\0")[2].lstrip(b"\0").split(b"\0")
    return strings[:count], list(takewhile(bool, strings[count:]))


def parent(pid: int) -> int:
    """0 if it cannot be known, as on macOS."""
    return int(_status(pid, b"PPid") or 0)


def controls_jobs(pid: int) -> bool:
    """Whether a process is an interactive shell: those ignore the signals that stop their jobs."""
    ignored = int(_status(pid, b"SigIgn") or b"0", 16)
    return all(ignored >> number - 1 & 1 for number in (signal.SIGTSTP, signal.SIGTTOU))


def spare_memory(reusable: int) -> int:
    """How many more bytes this process can use. On macOS no limit is known.

    `reusable` bytes of its address space can be used again, but may not be in memory just now.
    """
    spare = [_kibibytes(_read("/proc/meminfo"), b"MemAvailable") or sys.maxsize]
    for limit, used in ((resource.RLIMIT_AS, b"VmSize"), (resource.RLIMIT_DATA, b"VmData")):
        if (most := resource.getrlimit(limit)[0]) != resource.RLIM_INFINITY:
            spare.append(most - _kibibytes(_about(os.getpid(), "status"), used) + reusable)
    return min(*spare, *_spare_in_control_groups(), sys.maxsize)


def control_groups() -> dict[str, str]:
    """This process's, by their controllers. The unified hierarchy's has none."""
    lines = os.fsdecode(_about(os.getpid(), "cgroup")).splitlines()
    return {line.split(":", 2)[1]: line.split(":", 2)[2] for line in lines}


def _spare_in_control_groups() -> Iterator[int]:
    groups = control_groups()
    # Cached files count against a limit too, but the kernel drops those to make room.
    for controller, limit, used in (
        ("", "memory.max", b"anon"),
        ("memory", "memory.limit_in_bytes", b"total_rss"),
    ):
        group = groups.get(controller, "")
        while group:
            directory = f"/sys/fs/cgroup/{controller}{group}"
            if (most := _read(f"{directory}/{limit}").strip()).isdigit():
                yield int(most) - int(_field(_read(f"{directory}/memory.stat"), used) or 0)
            group = "" if group == "/" else os.path.dirname(group)


def descendants(pid: int) -> Iterator[int]:
    """Each before its own children. On macOS none are found."""
    for child in map(int, _about(pid, f"task/{pid}/children").split()):
        yield child
        yield from descendants(child)


def waits_for_input(pid: int) -> bool:
    """Whether a process sleeps, and not for a child or a pipe. On macOS it is assumed."""
    return not LINUX or _sleeps(f"/proc/{pid}", unless_in=_WAITS_FOR_CHILDREN)


def may_read_terminal(pid: int) -> bool:
    """Whether a thread of the process sleeps where a read could. On macOS it is assumed.

    The system does not say where a process such as sudo sleeps, so that one may be reading.
    """
    if not LINUX:
        return True
    try:
        threads = os.listdir(tasks := f"/proc/{pid}/task")
    except OSError:
        return False  # it has just ended
    return any(_sleeps(f"{tasks}/{each}", unless_in=_WAITS_FOR_NO_KEY) for each in threads)


def is_asleep(pid: int) -> bool:
    """Whether it sleeps, other than for a child or a pipe. On macOS it is assumed."""
    return not LINUX or _sleeps(f"/proc/{pid}", unless_in=_WAITS_FOR_CHILDREN)


def reads_terminal(pid: int, tty: str) -> bool:
    """Whether it sleeps in a call whose descriptor is this terminal. The system may not say."""
    call = _about(pid, "syscall").split()
    if len(call) < 4 or not _sleeps(f"/proc/{pid}", unless_in=_WAITS_FOR_NO_KEY):
        return False
    try:
        file = os.readlink(f"/proc/{pid}/fd/{int(call[1], 16)}")
    except OSError:
        return False
    return file in (tty, "/dev/tty") and _about(pid, "wchan") in (b"wait_woken", b"n_tty_read")


def _sleeps(directory: str, unless_in: tuple[bytes, ...]) -> bool:
    state = _read(f"{directory}/stat", 4096).rpartition(b") ")[2][:1]
    place = _read(f"{directory}/wchan", 4096)
    return state == b"S" and not any(name in place for name in unless_in)


def _status(pid: int, name: bytes) -> bytes:
    return _field(_about(pid, "status", -1), name)


def _kibibytes(table: bytes, name: bytes) -> int:
    return int(_field(table, name) or 0) << 10


def _field(table: bytes, name: bytes) -> bytes:
    """The value in a table with lines such as `PPid: 1` or `anon 4096`."""
    found = re.search(rb"\n%b[: \t]+(\S+)" % name, b"\n" + table)
    return found[1] if found else b""


def _about(pid: int, name: str, most: int = 4096) -> bytes:
    return _read(f"/proc/{pid}/{name}", most)


def _read(path: str, most: int = -1) -> bytes:
    """Not by `open`, which sets up a buffer each time: a list of panes reads several for each."""
    parts = [b""]
    with suppress(OSError):
        fd = os.open(path, os.O_RDONLY)
        try:
            read = partial(os.read, fd, most if most >= 0 else 1 << 16)
            parts = [read()] if most >= 0 else list(iter(read, b""))
        finally:
            os.close(fd)
    return b"".join(parts)


def poll_one(fd: int, seconds: float = 0) -> int:
    """What poll says of a descriptor within this time. `select` refuses those from 1,024 on."""
    poll = select.poll()
    poll.register(fd, select.POLLIN)
    return dict(poll.poll(seconds * 1000)).get(fd, 0)


def has_spare_descriptors(count: int) -> bool:
    spare: list[int] = []
    with suppress(OSError):
        while len(spare) < count:
            spare.append(os.dup(0))
    for fd in spare:
        os.close(fd)
    return len(spare) == count


def raise_descriptor_limit() -> tuple[int, int]:
    """Allow this process as many descriptors as it may have. Returns the limits as they were."""
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (hard if LINUX else min(hard, 10240), hard))
    return soft, hard


def unlock_private_slave(master: int) -> str:
    """Let the slave be opened, but only once its mode is 0600. Returns its path."""
    libc = ctypes.CDLL(None, use_errno=True)
    libc.ptsname.restype = ctypes.c_char_p
    if not libc.grantpt(master) and (name := libc.ptsname(master)):
        os.chmod(name, 0o600)
        if not libc.unlockpt(master):
            return os.fsdecode(name)
    raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))


class PathWatch:
    """A descriptor that becomes readable when something happens to one file."""

    OPENED = 0x20  # IN_OPEN
    CLOSED = 0x08 | 0x10  # IN_CLOSE_WRITE, IN_CLOSE_NOWRITE
    REMOVED = 0x04 | 0x400 | 0x800  # IN_ATTRIB, IN_DELETE_SELF, IN_MOVE_SELF

    def __init__(self, path: str, events: int) -> None:
        if sys.platform != "linux":
            # kqueue cannot watch a socket or see a device opened; its directory is the nearest.
            self._directory = os.open(os.path.dirname(path), os.O_RDONLY)
            self._queue = select.kqueue()
            flags = select.KQ_EV_ADD | select.KQ_EV_CLEAR
            change = select.kevent(self._directory, select.KQ_FILTER_VNODE, flags, 0x23)
            self._queue.control([change], 0)
            self._fd = self._queue.fileno()
            return
        self._libc = libc = ctypes.CDLL(None, use_errno=True)
        self._path = os.fsencode(path)
        self._events = events
        self._fd: int = libc.inotify_init1(os.O_NONBLOCK | os.O_CLOEXEC)
        self._watch = -1 if self._fd < 0 else libc.inotify_add_watch(self._fd, self._path, events)
        if self._watch < 0:
            code = ctypes.get_errno()
            if self._fd >= 0:
                os.close(self._fd)
            raise OSError(code, f"inotify: {os.strerror(code)}")

    def fileno(self) -> int:
        return self._fd

    def events(self) -> list[int]:
        """What has happened, in order. The kernel merges equal events that are adjacent."""
        if sys.platform != "linux":
            return [self.REMOVED for _ in self._queue.control(None, 8, 0)]
        try:
            queued = os.read(self._fd, 65536)
        except BlockingIOError:
            return []
        events = []
        at = 0
        while at < len(queued):
            watch, event, _, name_length = _INOTIFY_EVENT.unpack_from(queued, at)
            if watch in (self._watch, _OVERFLOW):
                events.append(event)
            at += _INOTIFY_EVENT.size + name_length
        return events

    @contextmanager
    def unmerged(self) -> Iterator[None]:
        """Keep events apart meanwhile: a watch on the directory puts its own between them."""
        if sys.platform != "linux":
            yield
            return
        watch = self._libc.inotify_add_watch(self._fd, os.path.dirname(self._path), self._events)
        try:
            yield
        finally:
            self._libc.inotify_rm_watch(self._fd, watch)

    def close(self) -> None:
        if sys.platform != "linux":
            self._queue.close()
            os.close(self._directory)
        else:
            os.close(self._fd)
