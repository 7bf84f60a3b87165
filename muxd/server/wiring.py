"""Builds the server's services and gives each what it needs. Only `__main__` imports this.

A new service, a new group of commands and a new part of the handover are each added here.
"""

import os
import time
from collections import deque
from functools import partial

from muxd.base.events import EventStream
from muxd.base.log import log
from muxd.base.log_writer import LogWriter
from muxd.base.server_info import ServerInfo
from muxd.base.stalls import Stalls
from muxd.base.tasks import Tasks
from muxd.clients.attachments import Attachments
from muxd.clients.connections import Connections
from muxd.clients.exit_policy import ExitPolicy
from muxd.clients.farewells import Farewells
from muxd.clients.ledger import IntakeState
from muxd.clients.leftovers import read_leftovers
from muxd.clients.requests import ConnectionServices
from muxd.clients.resumable import ResumableState
from muxd.clients.viewer import ClientServices
from muxd.features.attention.alerts import Alerts
from muxd.features.attention.commands import AttentionCommands
from muxd.features.attention.notifier import Notifier
from muxd.features.attention.tracking import Attention
from muxd.features.consoles import consoles as console_state
from muxd.features.consoles.commands import PublishingCommands
from muxd.features.consoles.consoles import Consoles
from muxd.features.consoles.prompts import Prompts
from muxd.features.events.event_log import EventLog, EventLogState
from muxd.features.hooks.hooks import Hooks
from muxd.features.pipes.pipes import Pipes
from muxd.features.recording import recordings as recording_state
from muxd.features.recording.recordings import Recordings
from muxd.features.scripting import capture, input_commands
from muxd.features.scripting.driving import DrivingCommands
from muxd.features.scripting.following import FollowingCommands
from muxd.features.scripting.kept_runs import KeptRuns, Transcript
from muxd.features.scripting.pastes import OpenPastes
from muxd.features.scripting.run import RunState
from muxd.features.scripting.runner import ShellRunner
from muxd.features.workspaces.builder import Builder
from muxd.features.workspaces.commands import WorkspaceCommands
from muxd.features.workspaces.disk import Disk
from muxd.features.workspaces.histories import Histories
from muxd.features.workspaces.pending import PendingCommands
from muxd.features.workspaces.saves import Saves
from muxd.features.workspaces.survey import Survey
from muxd.frontends.folders import Folders, inherit_folders
from muxd.frontends.native import buffers, configuring, moving, panes, sessions, windows
from muxd.frontends.native.attaching import AttachingCommands
from muxd.frontends.native.inspecting import InspectingCommands
from muxd.frontends.native.lifecycle import LifecycleCommands
from muxd.frontends.native.listing import ListingCommands
from muxd.frontends.native.opening import OpeningCommands
from muxd.frontends.native.running import RunningCommands
from muxd.frontends.native.showing import ShowingCommands
from muxd.frontends.tmux.dialect import Dialect
from muxd.frontends.tmux.option_store import tmux_defaults
from muxd.frontends.tmux.script_state import Services
from muxd.frontends.tmux.unattended import Unattended
from muxd.model.differences import Differences
from muxd.model.events import SessionChanged
from muxd.model.registry import Registry
from muxd.operations.binding_runner import BindingRunner
from muxd.operations.clipboard import Clipboard
from muxd.operations.dispatch import Dispatcher
from muxd.operations.programs import Programs
from muxd.process.jobs import Jobs
from muxd.process.keeper_link import KeeperLink
from muxd.process.launching import Launcher
from muxd.process.ssh_agent import SshAgentLink
from muxd.process.subprocesses import Subprocesses
from muxd.process.tmux_link import TmuxLink
from muxd.recovery.handover import Handover
from muxd.recovery.head_start import HeadStart
from muxd.recovery.in_flight import PaneInFlight, load_panes, save_panes
from muxd.recovery.inherited import InheritedState
from muxd.recovery.panes import PaneRecovery
from muxd.recovery.restore import Restoration
from muxd.recovery.saver import Saver
from muxd.recovery.screens import Screens
from muxd.recovery.settings import first_config, saved_changes
from muxd.recovery.upgrade import Upgrader
from muxd.server.main import ReadyServer
from muxd.server.server import Server
from muxd.view.expansion import Formats
from muxd.view.format_context import World
from muxproto import __version__


def build(
    keeper: KeeperLink, inherited: InheritedState, tasks: Tasks, errors: LogWriter
) -> ReadyServer:
    """A server with the earlier one's state in it, which has touched no program yet."""
    options = inherited.options
    info = ServerInfo(
        options["socket"],
        options["instance"],
        options["config"],
        inherited.upgrading,
        time.time(),
        options.get("tmux", False),
        list(map(os.fsdecode, options.get("tmux_files", []))),
        options.get("no_save", False),
    )
    folders_record = inherit_folders(inherited)
    from_file, is_cold = info.with_options(first_config(inherited)), not inherited.entries
    registry = Registry(from_file, EventStream(), saved_changes(inherited), tmux_defaults)
    dispatcher, handover, stalls = Dispatcher(), Handover(), Stalls()

    Saver(registry, keeper, info)  # it only listens, and the event stream keeps it alive
    alerts, differences = Alerts(registry), Differences(registry)
    attention = Attention(registry)
    event_log, agent = EventLog(registry), SshAgentLink(info.socket)
    registry.events.subscribe(SessionChanged, lambda _: agent.follow(registry.clients()))

    # Panes, and what drives and records them.
    head_start, screens = HeadStart(registry, tasks), Screens(registry, keeper)
    programs = Programs(registry, keeper, tasks, screens, head_start.over)
    runner, recordings = ShellRunner(info.socket, tasks.start), Recordings(registry, keeper, tasks)
    kept_runs, pastes = KeptRuns(runner, tasks.start), OpenPastes(registry, keeper, tasks)

    # Formats, and the programs and commands that the user's settings run.
    pipes, tmux_link = Pipes(registry, keeper, tasks), TmuxLink(info.socket)
    world = World(registry, {}, info.socket, lambda: info.started, pipes.is_open)
    launcher, subprocesses = (
        Launcher(info, agent, tmux_link),
        Subprocesses(keeper, tasks.unfinished),
    )
    jobs = Jobs(world, launcher, subprocesses, tasks)
    binding_runner = BindingRunner(dispatcher, jobs, launcher, subprocesses)
    hooks = Hooks(registry, binding_runner, tasks)
    clipboard = Clipboard(registry, launcher, subprocesses, tasks)

    # What outlasts a reboot, and the building of sessions from that and from files.
    held, disk = (
        PendingCommands(registry, keeper, programs, attention, tasks),
        Disk(registry, info.socket, info.instance),
    )
    survey = Survey(registry, info.instance, held)
    histories = Histories(registry, survey, disk)
    still_saving = partial(keeper.send, "still_saving")
    saves = Saves(registry, info, survey, disk, histories, still_saving, is_cold)
    folders = Folders(folders_record, keeper, info, saves)
    builder = Builder(keeper, programs, launcher, held, saves, survey, disk)

    # The ways in.
    farewells = Farewells(keeper, registry.closed)
    attachments = Attachments(
        ClientServices(Formats(world, jobs), binding_runner, clipboard), tasks, farewells, keeper
    )
    notifier = Notifier(registry, keeper, attachments, tasks)
    reception = ConnectionServices(info.instance, registry, dispatcher, attachments, head_start)
    connections = Connections(reception, tasks)
    prompts = Prompts(registry, dispatcher, tasks, errors)
    consoles = Consoles(registry, keeper, tasks, prompts)

    server = Server(
        registry,
        keeper,
        tasks,
        info,
        programs,
        connections,
        prompts,
        consoles,
        agent,
        tmux_link,
        saves,
    )
    exit_policy = ExitPolicy(
        registry,
        tasks,
        lambda: programs.creating.locked() or attachments.is_showing_anything(),
        server.shut_down,
    )
    for_tmux = Services(
        registry,
        attachments,
        builder,
        clipboard,
        dispatcher,
        exit_policy,
        folders,
        jobs,
        launcher,
        binding_runner,
        pipes,
        programs,
        saves,
        subprocesses,
        tasks,
        Unattended(world, attachments),
        messages=deque(maxlen=1000),
        controls={},
    )
    dialect = Dialect(for_tmux, hooks, info)
    binding_runner.dialect = dialect.perform
    folders.start_up, admit = dialect.start_up, dialect.start_up.admit

    def before_exit() -> None:
        subprocesses.end_the_quick()
        prompts.flush_logs()

    upgrader = Upgrader(
        keeper,
        screens,
        handover,
        connections,
        attachments,
        consoles,
        programs.creating,
        tasks.unfinished,
        before_exit,
    )

    # Handlers that need only the model are a module's functions. The others are methods.
    dispatcher.add(
        capture,
        configuring,
        moving,
        panes,
        buffers,
        input_commands,
        input_commands.SendingCommands(pastes),
        sessions,
        windows,
        AttachingCommands(programs, launcher, attachments, builder, saves, folders, admit),
        AttentionCommands(attention, notifier),
        dialect,
        configuring.BindingList(attachments),
        DrivingCommands(runner, kept_runs, recordings, agent),
        FollowingCommands(event_log, recordings),
        InspectingCommands(keeper, info, attachments, connections, consoles, screens, stalls),
        LifecycleCommands(info, upgrader, exit_policy, saves, folders, dialect.start_up.load),
        ListingCommands(jobs, attachments, consoles, recordings, saves),
        OpeningCommands(programs, launcher),
        PublishingCommands(consoles),
        RunningCommands(programs, launcher, subprocesses, tasks),
        sessions.KillingCommands(saves),
        ShowingCommands(attachments, jobs, saves),
        WorkspaceCommands(builder, saves, survey, folders, programs.creating, admit),
    )

    # What an upgrade passes on, in the order in which it is taken up.
    carry = handover.carry
    carry("events", EventLogState, event_log.state, event_log.inherit)
    load = partial(attachments.inherit, inherited)
    carry("intakes", dict[str, IntakeState], None, load, otherwise={})
    load = partial(load_panes, registry, keeper, inherited)
    carry("panes", list[PaneInFlight], partial(save_panes, registry), load, otherwise=[])
    carry("runs", list[RunState], runner.state, partial(runner.inherit, panes=registry.panes))
    carry("kept_runs", list[Transcript], kept_runs.state, kept_runs.inherit)
    carry("paste_buffer", bytes, None, registry.buffers.inherit)
    load = partial(recordings.inherit, inherited)
    carry("recordings", recording_state.InFlight, recordings.state, load, otherwise={})
    load = partial(consoles.inherit, inherited)
    carry("consoles", console_state.InFlight, consoles.state, load, otherwise={})
    carry("pipes", dict[str, bytes], pipes.state, partial(pipes.inherit, inherited), otherwise={})
    carry("held", dict[str, ResumableState], connections.held.state, connections.held.inherit)
    carry("connections", int, connections.returning, head_start.expect)

    recovery = PaneRecovery(inherited, registry, keeper, screens)
    restoration = Restoration(inherited, registry, keeper, info, recovery, handover)
    restoration.rebuild()
    farewells.inherit(inherited)
    notifier.inherit(inherited)
    differences.take_as_known()
    attention.take_as_known()

    def begin() -> None:
        restoration.resume(programs.adopt, attachments.add)
        held.inherit(inherited)
        pastes.inherit(inherited, info.came_by_upgrade)
        read_leftovers(inherited, registry, keeper, attachments, tasks)
        head_start.begin()
        tmux_link.renew()
        dialect.start_up.begin(is_cold)
        tasks.start_vital("the saving of screens", screens.run)
        tasks.start_vital("the hooks", hooks.run)
        tasks.start_vital("the watch for silence", alerts.run)
        tasks.start_vital("the watch on programs' states", attention.run)
        tasks.start("the saves", saves.run)
        tasks.start_vital("the watch for signals", server.save_on_signals)
        tasks.start("the saving of histories", histories.run)
        stalls.begin()
        log(f"version {__version__} is listening on {info.socket}")

    return ReadyServer(begin, server.serve, prompts.flush_logs)
