"""Reading the config file."""

import re

import pytest
from harness import ROOT

from muxd.config import load
from muxd.settings import DEFAULTS, Config
from muxproto.commands.bindings import DEFAULT_BINDINGS
from muxproto.wire.errors import MuxError

PAGE = (ROOT / "docs" / "config.md").read_text()
SAMPLE = re.search(r"```toml\n(.*?)```", PAGE, re.DOTALL)[1]


@pytest.fixture
def read(tmp_path):
    def read(text):
        path = tmp_path / "config.toml"
        path.write_bytes(text if isinstance(text, bytes) else text.encode())
        return load(str(path))

    return read


def after_prefix(config):
    return {key: each.commands[0] for key, each in DEFAULTS.beneath(config).after_prefix().items()}


def test_the_usual_file_is_optional_and_a_given_one_is_not(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    for variable, folder, lines in ("", ".config", 1), (str(tmp_path / "xdg"), "xdg", 2):
        monkeypatch.setenv("XDG_CONFIG_HOME", variable)
        assert load(None) == Config()
        path = tmp_path / folder / "muxd" / "config.toml"
        with pytest.raises(MuxError, match=re.escape(f"{path}: cannot read the config: No such")):
            load(str(path))
        path.parent.mkdir(parents=True)
        path.write_text(f"history = {lines}")
        assert load(None) == Config({"history": lines})
    path.unlink()
    path.mkdir()
    with pytest.raises(MuxError, match="Is a directory"):
        load(None)


def test_the_sample_loads_however_it_is_saved(read):
    config = read(SAMPLE)
    expected = {"prefix": "C-a", "shell": ("bash", "-l"), "ring": 4 << 20}
    expected |= {"status_bg": "default", "accent": "#87afff", "border": "colour8"}
    assert expected.items() <= config.options.items()
    assert after_prefix(config)["|"] == DEFAULT_BINDINGS["%"]
    assert "%" not in after_prefix(config)
    assert read("\ufeff" + SAMPLE.replace("\n", "\r\n")) == config


def test_values_are_read_as_people_write_them(read, monkeypatch):
    monkeypatch.setenv("HOME", "/home/ada")
    for text, settings in {
        "": {},
        'PREFIX = "Ctrl-A"': {"prefix": "C-a"},
        'prefix = "ctrl+space"': {"prefix": "C-Space"},
        "shell = \"~/sh -c 'a b'\"": {"shell": ("/home/ada/sh", "-c", "a b")},
        'shell = ["my sh", ""]': {"shell": ("my sh", "")},
        'shell = ""': {"shell": ()},
        "history = 1_000_000\nAttach-History = 0": {"history": 10**6, "attach_history": 0},
        "ring = 262144": {"ring": 256 << 10},
        'ring = "256 MiB"': {"ring": 256 << 20},
        'ring = "1.5mb"': {"ring": 3 << 19},
        'ring = "512K"': {"ring": 512 << 10},
        "mouse = false\nstatus = true": {"mouse": False, "status": "on"},
        'mouse = "Off"\nstatus = false': {"mouse": False, "status": "off"},
        'status = "ON"\ncopy-keys = "Vi"': {"status": "on", "copy_keys": "vi"},
        '[Colours]\nStatus-FG = "Bright_Red"': {"status_fg": "colour9"},
        'colors = {accent = 0, border = "colour255"}': {"accent": "colour0", "border": "colour255"},
        'colors.accent = "#00FF7f"': {"accent": "#00ff7f"},
        'accent = "red"\nHistory-Limit = 5\nprefix2 = "None"': {
            "accent": "colour1",
            "history": 5,
            "prefix2": "",
        },
        '"@Mine" = 3\n"@off" = false': {"@Mine": "3", "@off": "0"},
        'copy_command = ["my tool", "-i"]': {"copy_command": "'my tool' -i"},
    }.items():
        assert read(text) == Config(settings), text


def test_bindings_are_laid_over_the_defaults(read):
    config = read(
        '[bindings]\nc = ""\nx = false\nX = "kill {pane}"\n"ctrl+G" = "Suspend"\nf12 = false'
    )
    kept = {key: line for key, line in DEFAULT_BINDINGS.items() if key not in ("c", "x")}
    assert after_prefix(config) == kept | {"X": "kill {pane}", "C-g": "suspend"}
    assert {"c", "x"} <= after_prefix(Config()).keys()


def test_every_default_binding_could_be_written_in_the_file(read):
    lines = [f"'''{line}'''" for line in DEFAULT_BINDINGS.values()]
    keys = [chr(0x4E00 + index) for index in range(len(lines))]
    config = read("[bindings]\n" + "\n".join(map('"{}" = {}'.format, keys, lines)))
    assert [after_prefix(config)[key] for key in keys] == list(DEFAULT_BINDINGS.values())


MISTAKES = {
    "histroy = 5": "unknown setting 'histroy': did you mean 'history'?",
    "[binding]": "did you mean 'bindings'?",
    '"a\\n\\u001b" = 1': "unknown setting 'a\\x0a\\x1b'",
    "mouse = true\nMouse = false": "'mouse' and 'Mouse' are the same",
    "mouse = true\nprefix = C-a": "line 2",
    b"\xef\xbb\xbf\n\n# caf\xe9": "line 3 is not UTF-8",
    'prefix = "C-Spcae"': "prefix: unknown key 'C-Spcae': did you mean 'Space'?",
    "prefix = 1": "prefix: bad value '1'",
    'shell = "sh \'"': "shell: no closing quotation",
    'shell = ["sh", 1]': "shell: bad value",
    'shell = "sh\\u0000"': "shell: bad value",
    'shell = "sh\xa0-l"': "has a no-break space",
    "history = -1": "history: bad value '-1': use a whole number from 0 to 2147483647",
    "history = 2_147_483_648": "history: bad value",
    "history = true": "history: bad value 'true'",
    "attach_history = 2020-01-01": "attach_history: bad value",
    "ring = 262143": "ring: bad value '262143': use a size from \"256 KiB\"",
    'ring = "257 MiB"': "ring: bad value",
    "ring = inf": "ring: bad value",
    'mouse = "of"': "mouse: bad value 'of': did you mean 'off'?",
    'copy-keys = "vim"': "copy-keys: bad value 'vim': did you mean 'vi'?",
    'colors = "red"': "colors: this is a table",
    "[colors]\nboarder = 1": "colors: unknown setting 'boarder': did you mean 'border'?",
    '[colors]\naccent = "gren"': "colors: accent: bad value 'gren': did you mean 'green'?",
    "[colors]\naccent = 256": "colors: accent: bad value '256': use",
    '[colors]\naccent = "#fff"': "colors: accent: bad value '#fff': use",
    "[bindings]\nmouse = false": "bindings: 'mouse' is not part of this table: move it above",
    '[bindings]\nLfet = "list"': "bindings: unknown key 'Lfet': did you mean 'Left'?",
    '[bindings]\ng = "detahc"': "bindings: g: unknown command 'detahc': did you mean 'detach'?",
    '[bindings]\ng = "kill"': "bindings: g: kill needs TARGET",
    "[bindings]\ng = true": "bindings: g: bad value 'true'",
    'status_left = "#{sesion_name}"': (
        "status_left: unknown variable 'sesion_name': did you mean 'session_name'?"
    ),
    'status_left = "#{?client_prefix,a"': "status_left: '#{?client_prefix,a' has no closing }",
    'status_right = "#(date"': "has no closing )",
    'status_right = "#{z:host}"': "unknown modifier in 'z:host'",
    'status_left = "#[fg=gren]x"': "status_left: bad colour 'gren': did you mean 'green'?",
    'status_style = "blod"': "status_style: bad style 'blod': did you mean 'bold'?",
    f'status_left = "{"#{?a," * 40}{"}" * 40}"': "status_left: the format is nested too deeply",
    f'status_left = "{"x" * 20_000}"': "status_left: the text is too long: at most 16384",
    'status_position = "tpo"': "status_position: bad value 'tpo'",
    '[root_bindings]\nMouseDwn1Pane = "zoom"': (
        "root_bindings: unknown key 'MouseDwn1Pane': did you mean 'MouseDown1Pane'?"
    ),
    '[bindings]\nMouseDown1Pane = "zoom"': "the mouse has no prefix",
    '[root_bindings]\nM-z = ["zoom", "spilt"]': (
        "root_bindings: M-z: unknown command 'spilt': did you mean 'split'?"
    ),
    '[root_bindings]\nM-z = "set stauts on"': (
        "M-z: unknown option 'stauts': did you mean 'status'?"
    ),
    '[root_bindings]\nM-z = "message #{pane_titel}"': "did you mean 'pane_title'?",
    '[root_bindings]\nM-z = "suspend"': "only works after the prefix",
    '[bindings]\nz = {run = "zoom", repaet = true}': (
        "z: unknown part 'repaet' of a binding: did you mean 'repeat'?"
    ),
    '[bindings]\nz = {else = "zoom"}': "'else' needs a condition",
    '[bindings]\nz = "menu Zoom z"': "the item 'Zoom' needs a key and a command",
    '[copy_bindings]\ny = "select-lins"': (
        "copy_bindings: y: unknown action 'select-lins': did you mean 'select-lines'?"
    ),
    '[tables.size]\nh = "resize-pane --lfet 1"': (
        "tables: size: h: resize-pane has no option '--lfet' (did you mean --left?)"
    ),
    '[hooks]\npane_exitd = "zoom"': (
        "hooks: unknown event 'pane_exitd': did you mean 'pane_exited'?"
    ),
    "[hooks]\nbase_index = 1": "hooks: 'base_index' is not part of this table",
    '[bindings]\nr = "reload ; list"': "For several commands, write a list",
    'status_left = "#{?client_prefix,#[fg=red,bold]P,n}"': "'#[fg=red' has no closing ]",
    "xterm-keys = 0": "unknown setting 'xterm-keys': muxd does not need it",
    '[environment]\n"A=B" = "c"': "environment: bad variable 'A=B'",
    '[bindings]\nC-g = ""\n"^G" = ""': "'C-g' and '^G' are the same",
}


def test_a_mistake_is_one_line_with_the_file_the_place_and_the_cure(read, tmp_path):
    for text, expected in MISTAKES.items():
        with pytest.raises(MuxError, match=re.escape(expected)) as caught:
            read(text)
        assert str(caught.value).startswith(f"{tmp_path / 'config.toml'}: ")
        assert str(caught.value).isprintable()


def test_a_relative_config_home_is_ignored(tmp_path, monkeypatch):
    for folder, lines in (".config", 1), ("relative", 2):
        (tmp_path / folder / "muxd").mkdir(parents=True)
        (tmp_path / folder / "muxd/config.toml").write_text(f"history = {lines}")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("XDG_CONFIG_HOME", "relative")
    assert load(None).option("history") == 1


def test_a_misspelt_placeholder_loads_with_a_warning(read):
    config = read("[bindings]\na = 'send {pane} {sesion}'\nb = 'send {pane} ${HOME}'")
    assert after_prefix(config)["a"] == "send {pane} {sesion}"
    (warning,) = config.warnings
    assert "'{sesion}'" in warning and "did you mean '{session}'?" in warning


def test_a_string_that_is_no_valid_format_or_an_unknown_inner_command_loads_with_a_warning(read):
    config = read(
        "[bindings]\na = 'split --cwd #{pane_current_path}'\nb = 'send {pane} #{x'\n"
        "c = ['split --cwd #{pane_current_path}']\nd = 'confirm -- kill-pane'"
    )
    literal, unknown = config.warnings
    assert "b: its # is taken as text" in literal
    assert config.table("prefix")["b"].commands == ("send {pane} ##{x",)
    assert "d: unknown command 'kill-pane'" in unknown


def test_copy_bindings_may_be_in_tmuxs_words(read):
    theirs = "[tables.copy-mode-vi]\nv = 'send -X begin-selection'\ny = 'copy-pipe-and-cancel a'"
    assert read(theirs) == read("[copy_bindings]\nv = 'select-characters'\ny = 'copy-pipe a'")
