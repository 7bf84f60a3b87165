"""Random formats, whose values depend on nothing but the commands that came before."""

_NUMBER_NAMES = """
    session_windows session_attached session_grouped session_group_size session_marked
    window_index window_panes window_width window_height window_active window_last_flag
    window_zoomed_flag window_marked_flag window_linked window_start_flag window_end_flag
    window_stack_index active_window_index last_window_index window_linked_sessions
    pane_index pane_width pane_height pane_left pane_top pane_right pane_bottom pane_active
    pane_last pane_marked pane_marked_set pane_at_left pane_at_right pane_at_top pane_at_bottom
    pane_dead pane_in_mode pane_input_off pane_synchronized history_limit server_sessions
    session_format window_format pane_format base-index pane-base-index mouse
"""
_TEXT_NAMES = """
    session_name session_id session_group session_group_list session_stack next_session_id
    window_name window_id window_flags window_raw_flags window_layout window_visible_layout
    window_linked_sessions_list pane_id mode-keys status-left @one @two @path @template
    ONE no_such_variable
"""
_NUMBERS, _TEXTS = _NUMBER_NAMES.split(), _TEXT_NAMES.split()
_LITERALS = ("a", "b c", "0", "1", "12", "edit", "é", "日本", "-", "##", "#,", "#}", "#[bold]")
_ALIASES = ("#S", "#W", "#I", "#P", "#D", "#F")
_MODIFIERS = (
    *("=3", "=-3", "=/4/…", "=/-4/<", "p8", "p-8", "n", "w", "q", "q/h", "b", "d", "E"),
    *("s/a/X/", "s/[0-9]+/N/", r"s/(.)(.)/\2\1/", "s/E/_/i", "s|/|-|", "=4;p6", "s/l/L/;=5"),
)
_COMPARISONS = ("==", "!=", "<", ">", "<=", ">=")
_OPERATORS = ("+", "-", "*", "/", "m", "==", "!=", "<", ">=")
_PATTERNS = (("m", "*a*"), ("m", "[a-e]*"), ("m/i", "E*"), ("m/r", "^[0-9]+$"), ("m/ri", "L.A"))


def template(random, depth=2):
    pieces = (_piece(random, depth) for _ in range(random.randint(1, 4)))
    return random.choice(" |:").join(pieces)


def condition(random, depth=1):
    """A format that is meant to be true or false."""
    kind = random.randrange(6 if depth else 4)
    if kind == 0:
        return _variable(random.choice(_NUMBERS))
    if kind == 1:
        return _applied(random.choice(_COMPARISONS), _piece(random, 0), _piece(random, 0))
    if kind == 2:
        return _applied(*random.choice(_PATTERNS), _variable(random.choice(_TEXTS)))
    if kind == 3:
        return _applied(random.choice(("N/w", "N/s")), random.choice(("edit", "alpha", "x")))
    if kind == 4:
        return _applied(random.choice(("!", "!!")), condition(random, depth - 1))
    operands = (condition(random, depth - 1) for _ in range(random.randint(2, 3)))
    return _applied(random.choice(("&&", "||")), *operands)


def _piece(random, depth):
    kind = random.randrange(12 if depth else 6)
    if kind <= 2:
        return _variable(random.choice(_NUMBERS + _TEXTS))
    if kind == 3:
        return random.choice(_LITERALS + _ALIASES)
    if kind <= 5:
        piece = _applied(random.choice(_MODIFIERS), random.choice(_TEXTS))
        # tmux would give that % to strftime. In muxd a variable's value is only ever text.
        return piece.replace("E:pane_id", "E:window_id")
    if kind == 6:
        return condition(random)
    if kind == 7:
        return _arithmetic(random)
    inner = [_piece(random, depth - 1) for _ in range(2)]
    if kind <= 9:
        tests = [random.choice((random.choice(_NUMBERS), condition(random))) for _ in range(2)]
        branches = [tests[0], inner[0], *random.choice(([], [inner[1]], [tests[1], inner[1], "z"]))]
        return _variable("?" + ",".join(branches))
    if kind == 10:
        loop = random.choice("SWP")
        return _applied(loop, *(each + "." for each in inner[: 1 if loop == "S" else 2]))
    return random.choice(
        (
            _applied("l", inner[0]),
            _applied(random.choice(("=5", "p-9", "n")), _variable(random.choice(_TEXTS))),
            _applied("a", str(random.randint(65, 90))),
            _applied("R", "ab", str(random.randint(0, 3))),
            _applied("c", random.choice(("red", "colour100", "nothing"))),
        )
    )


def _arithmetic(random):
    precision = random.choice(("", "", "|f", "|f|3"))
    # The second operand is never zero, since processors differ in what they make of that.
    operands = _variable(random.choice(_NUMBERS)), str(random.randint(1, 9))
    return _applied(f"e|{random.choice(_OPERATORS)}{precision}", *operands)


def _variable(name):
    return "#{" + name + "}"


def _applied(modifier, *operands):
    return _variable(f"{modifier}:{','.join(operands)}")
