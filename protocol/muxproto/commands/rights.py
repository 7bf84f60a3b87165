"""The rights that a command can need. A grant lists those that its holder has."""

# See the panes of the sessions in the grant's scope. This is a part of LOOK, and is all that a
# watching guest has. So a command that needs only this must show nothing else, and change nothing.
WATCH = "watch"
# Read the sessions in the grant's scope, and move one's own view about them.
LOOK = "look"
# Give their programs input.
TYPE = "type"
# Make, arrange and end their windows and panes.
MANAGE = "manage"
# Read what belongs to the whole server, such as buffers, settings and formats.
INSPECT = "inspect"
# Everything else. A command needs this unless its declaration names another right.
OWN = "own"

RIGHTS = (LOOK, TYPE, MANAGE, INSPECT, OWN)
# The others reach past any one session, so a grant with a scope cannot have them.
WITHIN_A_SCOPE = (LOOK, TYPE, MANAGE)
