"""The long formats among tmux's defaults."""

WINDOW_ENTRY = "#I:#W#{?window_flags,#{window_flags}, }"
_LIST = (
    "#[norange default]#[list=on align=#{status-justify}]"
    "#[list=left-marker]<#[list=right-marker]>#[list=on]"
)


def _own_default(text: str) -> str:
    return f"#[push-default]{text}#[pop-default]"


def _side(side: str) -> str:
    text = _own_default(f"#{{T;=/#{{status-{side}-length}}:status-{side}}}")
    return f"align={side} range={side} #{{E:status-{side}-style}}]{text}"


def _current_style(of: str) -> str:
    current = f"#{{E:{of}-status-current-style}}"
    return f"list=focus #{{?#{{!=:{current},default}},{current},#{{E:{of}-status-style}}}}"


def _if_flagged(flag: str, kind: str, otherwise: str = "") -> str:
    style = f"#{{E:window-status-{kind}-style}}"
    return f"#{{?#{{&&:{flag},#{{!=:{style},default}}}}, {style},{otherwise}}}"


def _window_entry(style: str, kind: str, ending: str) -> str:
    quiet = _if_flagged("#{||:#{window_activity_flag},#{window_silence_flag}}", "activity")
    flagged = _if_flagged("#{window_last_flag}", "last") + _if_flagged(
        "#{window_bell_flag}", "bell", quiet
    )
    text = _own_default(f"#{{T:window-status-{kind}format}}")
    after = "#{?loop_last_flag,,#{window-status-separator}}"
    return (
        f"#[range=window|#{{window_index}} {style}{flagged}]{text}#[norange {ending}default]{after}"
    )


def _other_row(of: str, text: str, after: str = "") -> str:
    letter, start, end = of[0].upper(), f"#[range={of}|#{{{of}_id}} ", "#[norange list=on default]"
    plain = f"{start}#{{E:{of}-status-style}}]{_own_default(text + after)}{end}  "
    current = f"{start}{_current_style(of)}]{_own_default(f'{text}*{after}')}{end} "
    indent = "#[align=left]#{R: ,#{n:#{session_name}}}"
    return f"{indent}{letter}: {_LIST}#{{{letter}:{plain},{current}}}"


STATUS_ROWS = (
    f"#[{_side('left')}{_LIST}#{{W:{_window_entry('#{E:window-status-style}', '', '')},"
    f"{_window_entry(_current_style('window'), 'current-', 'list=on ')}}}"
    f"#[nolist {_side('right')}#[norange default]",
    _other_row("pane", "#P[#{pane_width}x#{pane_height}]"),
    _other_row("session", "#S", "#{session_alert}"),
)
STATUS_RIGHT = (
    '#{?window_bigger,[#{window_offset_x}#,#{window_offset_y}] ,}"#{=21:pane_title}" %H:%M %d-%b-%y'
)
POSITION = (
    "#[align=right]#{t/p:top_line_time}#{?#{e|>:#{top_line_time},0}, ,}"
    "[#{scroll_position}/#{history_size}]#{?search_timed_out, (timed out),"
    "#{?search_count, (#{search_count}#{?search_count_partial,+,} results),}}"
)
DEAD = (
    "Pane is dead (#{?#{!=:#{pane_dead_status},},status #{pane_dead_status},}"
    "#{?#{!=:#{pane_dead_signal},},signal #{pane_dead_signal},}, #{t:pane_dead_time})"
)
AUTOMATIC_NAME = "#{?pane_in_mode,[tmux],#{pane_current_command}}#{?pane_dead,[dead],}"
ACTIVE_BORDER = "#{?pane_in_mode,fg=yellow,#{?synchronize-panes,fg=red,fg=green}}"
BORDER_TITLE = '#{?pane_active,#[reverse],}#{pane_index}#[default] "#{pane_title}"'
# The same as a value of `status_format`. muxd draws tmux's first row by itself, and more quickly.
BLANK_ROW = "#[default]"
STATUS_FORMAT = ("", *STATUS_ROWS[1:], BLANK_ROW, BLANK_ROW)

_TITLED = "#{&&:#{pane_title},#{!=:#{pane_title},#{host_short}}}"
# What follows the name in a row of each of the lists.
TREE_ROW = (
    "#{?pane_format,#{?pane_marked,#[reverse],}#{pane_current_command}#{?pane_active,*,}"
    f'#{{?pane_marked,M,}}#{{?{_TITLED},: "#T",}}'
    ",window_format,#{?window_marked_flag,#[reverse],}#W#F"
    f'#{{?#{{&&:#{{==:#{{window_panes}},1}},{_TITLED}}},: "#T",}}'
    ",#{session_windows} windows"
    "#{?session_grouped, (group #{session_group}: #{session_group_list}),}"
    "#{?session_attached, (attached),}}"
)
BUFFER_ROW = "#{t/p:buffer_created}: #{buffer_sample}"
CLIENT_ROW = "#{t/p:client_activity}: session #{session_name}"
