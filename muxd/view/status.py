"""The status line, and the rows of a message or a prompt that take its place."""

from muxd.formats.drawing import Drawn, drawn_over
from muxd.formats.inert import inert
from muxd.formats.modifiers import trimmed
from muxd.formats.styles import color_of, restyled
from muxd.screen.line import BLANK
from muxd.screen.style import PLAIN, Style, with_colors_of
from muxd.view.attention import summary, window_mark
from muxd.view.format_cache import Expand
from muxd.view.format_context import FormatContext

_LIST = "#[list=on align={}]#[list=left-marker]<#[list=right-marker]>#[list=on]"


def status_line(expand: Expand, place: FormatContext, cols: int, rows: int) -> list[Drawn]:
    base = restyled(PLAIN, expand("status_style", place))
    if place.option("tmux"):  # in tmux, these two colours win over the style
        colors = Style(color_of(place.color("status_fg")), color_of(place.color("status_bg")))
        base = with_colors_of(base._replace(fg=colors.fg, bg=colors.bg), base)
    formats = (*place.option("status_format"), *[""] * rows)[:rows]
    texts = (
        expand(("status_format", at), place) if format or at else _usual_row(expand, place, cols)
        for at, format in enumerate(formats)
    )
    return [drawn_over(BLANK.padded(cols, base), text, base, cols) for text in texts]


def _usual_row(expand: Expand, place: FormatContext, cols: int) -> str:
    """What tmux's first `status-format` expands to, with the attention marks added.

    It is put together from its parts, so that only those that have changed are expanded again.
    """
    marks = expand("attention_style", place) if place.option("attention_marks") else None

    def mark(text: str) -> str:
        if marks is None or not text:
            return ""
        return f"#[none,fg=terminal,bg=terminal]#[{marks}]{inert(text)}"

    def side(name: str, after: str = "") -> str:
        text = trimmed(expand(f"status_{name}", place), str(place.option(f"status_{name}_length")))
        style = expand(f"status_{name}_style", place)
        return f"#[nolist align={name} range={name}]#[{style}]{_own_default(_whole(text) + after)}"

    entries = []
    last = place.last_window
    for window in place.session.windows:
        own = place.at(window)
        kind = "_current" if window is place.window else ""
        text = _whole(expand(f"window_status{kind}_format", own)) + mark(window_mark(window))
        styles = _entry_styles(expand, own, bool(kind), window is last)
        start = f"#[range=window|{window.index}{' list=focus' * bool(kind)}]{styles}"
        is_last = window is place.session.windows[-1]
        separator = "" if is_last else _separator(expand, own)
        entries.append(f"{start}{_own_default(text)}#[list=on]{separator}")
    elsewhere = "" if marks is None else summary(place)
    fits = len(elsewhere) <= cols // 3  # or else the most urgent sign has to do
    right = side("right", mark(elsewhere and f" {elsewhere if fits else elsewhere[0]} "))
    return "".join([side("left"), _LIST.format(place.option("status_justify")), *entries, right])


def _separator(expand: Expand, place: FormatContext) -> str:
    """tmux obeys the styles in it, but does not expand it."""
    option = "window_status_separator"
    return str(place.option(option)) if place.option("tmux") else expand(option, place)


def _whole(text: str) -> str:
    """A lone # at its end would pair with that of the next style, and show the style as text."""
    return text + "#" * ((len(text) - len(text.rstrip("#"))) % 2)


def _own_default(text: str) -> str:
    return f"#[push-default]{text}#[pop-default]#[norange default]"


def _entry_styles(expand: Expand, place: FormatContext, is_current: bool, is_last: bool) -> str:
    """In tmux the current window's style replaces the usual one, and a bell's that of activity."""
    window = place.window
    kinds = {"": True, "_current": is_current, "_last": is_last}
    kinds |= {"_activity": window.activity or window.silence, "_bell": window.bell}
    styles = {kind: expand(f"window_status{kind}_style", place) for kind in kinds if kinds[kind]}
    styles = {kind: style for kind, style in styles.items() if style != "default" or not kind}
    for kind, replaced in (("_current", ""), ("_bell", "_activity")):
        if kind in styles and place.option("tmux"):
            styles.pop(replaced, None)
    return "".join(f"#[{style}]" for style in styles.values())
