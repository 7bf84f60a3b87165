"""Real Neovim in a pane: undercurl, tmux's clipboard commands, and Shift-Enter."""

import re

from compat import installing
from compat.sandbox import PATIENCE, Pair, Sandbox, expect
from harness import wait_for

_CONFIG = """\
set -g default-terminal tmux-256color
set -as terminal-features ',xterm*:RGB:usstyle:extkeys'
set -g extended-keys on
set -g set-clipboard on
set -g escape-time 0
"""
_INIT = """\
set noswapfile termguicolors shortmess+=I
let g:clipboard = 'tmux'
highlight Wavy gui=undercurl guisp=red
match Wavy /wavy/
inoremap <S-CR> shifted
"""


def undercurl(sandbox, terminal):
    terminal.type("iwavy")
    wait_for(lambda: re.search(rb"[\[;]4:3[;m]", terminal.raw), "a curly underline", PATIENCE)


def yank(sandbox, terminal):
    terminal.type("iyanked\x1b")
    expect(lambda: terminal.cursor[0], 5, "the cursor's column")
    terminal.type('"+yy')
    expect(lambda: sandbox.ask("show-buffer").stdout, "yanked\n", "the buffer")
    terminal.expect_raw(b"eWFua2VkCg==", PATIENCE)


def paste(sandbox, terminal):
    sandbox.tmux("set-buffer", "from a buffer")
    terminal.type('"+p')
    terminal.expect("from a buffer", PATIENCE)


def shift_enter(sandbox, terminal):
    terminal.expect_raw(b"\x1b[>4;2m", PATIENCE)
    terminal.type("i\x1b[27;2;13~")
    terminal.expect("shifted", PATIENCE)


def run(programs, scratch, report):
    nvim = installing.neovim(scratch)

    def in_neovim(check, program):
        with Sandbox(program, nvim) as sandbox:
            sandbox.write(".tmux.conf", _CONFIG)
            sandbox.write(".config/nvim/init.vim", _INIT)
            terminal = sandbox.attached()
            terminal.enter("nvim")
            terminal.expect("[No Name]", PATIENCE)
            check(sandbox, terminal)

    failures = {
        check.__name__: Pair(*(report.attempt(in_neovim, check, each) for each in programs))
        for check in (undercurl, yank, paste, shift_enter)
    }
    report.checks("checks in Neovim", failures)
