"""Builds the server's services and gives each what it needs. Only `__main__` imports this.

A new service, a new group of commands and a new part of the handover are each added here.
"""

import os
import time
from collections import deque
from functools import partial

from muxd.events import EventStream
from muxd.log import log
from muxd.scripting.kept_runs import KeptRuns, Transcript
from muxd.scripting.run import RunState
from muxd.scripting.runner import Runner
from muxd.server import consoles as console_state
from muxd.server import recordings as recording_state
from muxd.server.clients.attachments import Attachments
from muxd.server.clients.connections import Connections
from muxd.server.clients.farewells import Farewells
from muxd.server.clients.held import HeldState
from muxd.server.clients.ledger import IntakeState
from muxd.server.clients.requests import Reception
from muxd.server.clients.viewer import ClientServices
from muxd.server.clipboard import Clipboard
from muxd.server.commands import (
    buffers,
    capture,
    configuring,
    moving,
    panes,
    sessions,
    typing,
    windows,
)
from muxd.server.commands.attaching import AttachingCommands
from muxd.server.commands.attention import AttentionCommands
from muxd.server.commands.driving import DrivingCommands
from muxd.server.commands.following import FollowingCommands
from muxd.server.commands.inspecting import InspectingCommands
from muxd.server.commands.lifecycle import LifecycleCommands
from muxd.server.commands.listing import ListingCommands
from muxd.server.commands.opening import OpeningCommands
from muxd.server.commands.publishing import PublishingCommands
from muxd.server.commands.running import RunningCommands
from muxd.server.commands.showing import ShowingCommands
from muxd.server.commands.workspaces import WorkspaceCommands
from muxd.server.consoles import Consoles
from muxd.server.dispatch import Dispatcher
from muxd.server.endings import Endings
from muxd.server.event_log import EventLog, EventLogState
from muxd.server.facts import Facts
from muxd.server.folders import Folders, inherit_folders
from muxd.server.head_start import HeadStart
from muxd.server.hooks import Hooks
from muxd.server.jobs import Jobs
from muxd.server.keeper_link import KeeperLink
from muxd.server.launching import Launcher
from muxd.server.leftovers import read_leftovers
from muxd.server.log_writer import LogWriter
from muxd.server.main import Built
from muxd.server.notifier import Notifier
from muxd.server.pastes import OpenPastes
from muxd.server.performing import Performer
from muxd.server.pipes import Pipes
from muxd.server.programs import Programs
from muxd.server.prompts import Prompts
from muxd.server.recordings import Recordings
from muxd.server.server import Server
from muxd.server.ssh_agent import SshAgentLink
from muxd.server.stalls import Stalls
from muxd.server.state.handover import Handover
from muxd.server.state.in_flight import PaneInFlight, load_panes, save_panes
from muxd.server.state.inherited import InheritedState
from muxd.server.state.panes import PaneRecovery
from muxd.server.state.restore import Restoration
from muxd.server.state.saver import Saver
from muxd.server.state.screens import Screens
from muxd.server.state.settings import first_config, saved_changes
from muxd.server.subprocesses import Subprocesses
from muxd.server.tasks import Tasks
from muxd.server.tmux.asker import Services
from muxd.server.tmux.dialect import Dialect
from muxd.server.tmux.option_store import tmux_defaults
from muxd.server.tmux.unattended import Unattended
from muxd.server.tmux_link import TmuxLink
from muxd.server.upgrade import Upgrader
from muxd.server.workspaces.builder import Builder
from muxd.server.workspaces.disk import Disk
from muxd.server.workspaces.held import HeldCommands
from muxd.server.workspaces.histories import Histories
from muxd.server.workspaces.saves import Saves
from muxd.server.workspaces.survey import Survey
from muxd.session.alerts import Alerts
from muxd.session.attention import Attention
from muxd.session.differences import Differences
from muxd.session.events import SessionChanged
from muxd.session.registry import Registry
from muxd.view.place import World
from muxd.view.reading import Formats
from muxproto import __version__


def build(keeper: KeeperLink, inherited: InheritedState, tasks: Tasks, errors: LogWriter) -> Built:
    """A server with the earlier one's state in it, which has touched no program yet."""
    options = inherited.options
    facts = Facts(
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
    from_file, is_cold = facts.with_options(first_config(inherited)), not inherited.entries
    registry = Registry(from_file, EventStream(), saved_changes(inherited), tmux_defaults)
    dispatcher, handover, stalls = Dispatcher(), Handover(), Stalls()

    Saver(registry, keeper, facts)  # it only listens, and the event stream keeps it alive
    alerts, differences = Alerts(registry), Differences(registry)
    attention = Attention(registry)
    event_log, agent = EventLog(registry), SshAgentLink(facts.socket)
    registry.events.subscribe(SessionChanged, lambda _: agent.follow(registry.clients()))

    # Panes, and what drives and records them.
    head_start, screens = HeadStart(registry, tasks), Screens(registry, keeper)
    programs = Programs(registry, keeper, tasks, screens, head_start.over)
    runner, recordings = Runner(facts.socket, tasks.start), Recordings(registry, keeper, tasks)
    kept_runs, pastes = KeptRuns(runner, tasks.start), OpenPastes(registry, keeper, tasks)

    # Formats, and the programs and commands that the user's settings run.
    pipes, tmux_link = Pipes(registry, keeper, tasks), TmuxLink(facts.socket)
    world = World(registry, {}, facts.socket, lambda: facts.started, pipes.is_open)
    launcher, subprocesses = (
        Launcher(facts, agent, tmux_link),
        Subprocesses(keeper, tasks.unfinished),
    )
    jobs = Jobs(world, launcher, subprocesses, tasks)
    performer = Performer(dispatcher, jobs, launcher, subprocesses)
    hooks = Hooks(registry, performer, tasks)
    clipboard = Clipboard(registry, launcher, subprocesses, tasks)

    # What outlasts a reboot, and the building of sessions from that and from files.
    held, disk = (
        HeldCommands(registry, keeper, programs, attention, tasks),
        Disk(registry, facts.socket, facts.instance),
    )
    survey = Survey(registry, facts.instance, held)
    histories = Histories(registry, survey, disk)
    still_saving = partial(keeper.send, "still_saving")
    saves = Saves(registry, facts, survey, disk, histories, still_saving, is_cold)
    folders = Folders(folders_record, keeper, facts, saves)
    builder = Builder(keeper, programs, launcher, held, saves, survey, disk)

    # The ways in.
    farewells = Farewells(keeper, registry.closed)
    attachments = Attachments(
        ClientServices(Formats(world, jobs), performer, clipboard), tasks, farewells, keeper
    )
    notifier = Notifier(registry, keeper, attachments, tasks)
    reception = Reception(facts.instance, registry, dispatcher, attachments, head_start)
    connections = Connections(reception, tasks)
    prompts = Prompts(registry, dispatcher, tasks, errors)
    consoles = Consoles(registry, keeper, tasks, prompts)

    server = Server(
        registry,
        keeper,
        tasks,
        facts,
        programs,
        connections,
        prompts,
        consoles,
        agent,
        tmux_link,
        saves,
    )
    endings = Endings(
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
        endings,
        folders,
        jobs,
        launcher,
        performer,
        pipes,
        programs,
        saves,
        subprocesses,
        tasks,
        Unattended(world, attachments),
        messages=deque(maxlen=1000),
        controls={},
    )
    dialect = Dialect(for_tmux, hooks, facts)
    performer.dialect = dialect.perform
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
        typing,
        typing.SendingCommands(pastes),
        sessions,
        windows,
        AttachingCommands(programs, launcher, attachments, builder, saves, folders, admit),
        AttentionCommands(attention, notifier),
        dialect,
        configuring.BindingList(attachments),
        DrivingCommands(runner, kept_runs, recordings, agent),
        FollowingCommands(event_log, recordings),
        InspectingCommands(keeper, facts, attachments, connections, consoles, screens, stalls),
        LifecycleCommands(facts, upgrader, endings, saves, folders, dialect.start_up.load),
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
    carry("held", dict[str, HeldState], connections.held.state, connections.held.inherit)
    carry("connections", int, connections.returning, head_start.expect)

    recovery = PaneRecovery(inherited, registry, keeper, screens)
    restoration = Restoration(inherited, registry, keeper, facts, recovery, handover)
    restoration.rebuild()
    farewells.inherit(inherited)
    notifier.inherit(inherited)
    differences.take_as_known()
    attention.take_as_known()

    def begin() -> None:
        restoration.resume(programs.adopt, attachments.add)
        held.inherit(inherited)
        pastes.inherit(inherited, facts.came_by_upgrade)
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
        log(f"version {__version__} is listening on {facts.socket}")

    return Built(begin, server.serve, prompts.flush_logs)
