"""Lists the server's services and features, and builds them. Only the entry point imports this."""

import os
import time
from functools import partial
from importlib import import_module

from muxd.base.events import EventStream
from muxd.base.installed_code import InstalledCode
from muxd.base.log import log
from muxd.base.log_writer import LogWriter
from muxd.base.server_info import ServerInfo
from muxd.base.services import Services
from muxd.base.stalls import Stalls
from muxd.base.tasks import Tasks
from muxd.clients.attachments import Attachments
from muxd.clients.connections import Connections
from muxd.clients.exit_policy import ExitPolicy
from muxd.clients.leftovers import Leftovers
from muxd.frontends import native
from muxd.frontends.folders import Folders, inherit_folders
from muxd.frontends.start_up import StartUp
from muxd.model.differences import Differences
from muxd.model.public_events import PublicEvents
from muxd.model.registry import Registry
from muxd.operations.admission import Admission
from muxd.operations.binding_runner import TmuxLanguage
from muxd.operations.dispatch import Handlers
from muxd.process.keeper_link import KeeperLink
from muxd.recovery.in_flight import PanesInFlight
from muxd.recovery.inherited import InheritedState
from muxd.recovery.restore import Restoration
from muxd.recovery.saver import Saver
from muxd.recovery.screens import Screens
from muxd.recovery.settings import first_config, saved_changes
from muxd.recovery.store import StateStore
from muxd.server.collector import Collector
from muxd.server.features import Feature, Features, always
from muxd.server.main import ReadyServer
from muxd.server.server import Server
from muxd.settings import Config, with_keys_taken
from muxproto import __version__

FEATURES = [
    Feature("muxd.features.attention", always),
    Feature("muxd.features.channels"),
    Feature("muxd.features.consoles", lambda _, info: info.console_option is not None),
    Feature("muxd.features.events"),
    Feature("muxd.features.help", lambda config, _: with_keys_taken(config)),
    Feature("muxd.features.history"),
    Feature("muxd.features.hooks", lambda config, _: config.hooks),
    Feature("muxd.features.locking"),
    Feature("muxd.features.pipes"),
    Feature("muxd.features.recording"),
    Feature("muxd.features.scripting"),
    Feature("muxd.features.web"),
    Feature("muxd.features.workspaces", always),
    Feature("muxd.frontends.tmux"),
]

# The services that every server has from its start. Others are built when something names them.
# They start in this order, except that each comes after those that it names.
CORE = [
    Saver,
    Differences,
    PublicEvents,
    Screens,
    Attachments,
    PanesInFlight,
    Connections,
    Leftovers,
    ExitPolicy,
    StartUp,
    Folders,
    InstalledCode,
    Stalls,
    Collector,
]


def build(
    keeper: KeeperLink, inherited: InheritedState, tasks: Tasks, errors: LogWriter
) -> ReadyServer:
    """A server with the last one's state in it, which has touched no program yet."""
    info = _info(inherited)
    services = Services(keeper, inherited, tasks, errors, info, EventStream())
    services.factories = {
        Registry: _registry,
        TmuxLanguage: lambda: services.get(import_module("muxd.frontends.tmux.dialect").Dialect),
        Admission: lambda: services.get(Folders),
        Features: lambda: features,
        Handlers: lambda: Handlers(
            lambda command: features.command_modules(command) or native.MODULES,
            services.for_parameters,
        ),
    }
    features = Features(
        FEATURES, services.get, services.get(Registry), info, services.get(StateStore)
    )
    for service in CORE:
        services.get(service)
    services.on_built = features.service_built
    features.load_at_start()
    # Last, so that every service hears of the panes that it brings back.
    restoration = services.get(Restoration)
    server = services.get(Server)

    def begin() -> None:
        restoration.resume(services.start_all)
        log(f"version {__version__} is listening on {info.socket}")

    return ReadyServer(begin, partial(server.serve, services.stop_all))


def _info(inherited: InheritedState) -> ServerInfo:
    options = inherited.options
    return ServerInfo(
        socket=options["socket"],
        instance=options["instance"],
        started=time.time(),
        is_first_server=not inherited.entries,
        came_by_upgrade=inherited.upgrading,
        config_path=options["config"],
        console_option=options["console"],
        # A keeper from 0.1.0 has none of these.
        tmux=options.get("tmux", False),
        tmux_files=list(map(os.fsdecode, options.get("tmux_files", []))),
        no_save=options.get("no_save", False),
    )


def _registry(
    inherited: InheritedState, info: ServerInfo, events: EventStream, store: StateStore
) -> Registry:
    inherit_folders(store)  # the config may be in one of them
    return Registry(first_config(inherited, info), events, saved_changes(inherited), _tmux_defaults)


def _tmux_defaults() -> Config:
    from muxd.frontends.tmux.option_store import tmux_defaults

    return tmux_defaults()
