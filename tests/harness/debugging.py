"""One debugging session, as an agent would lead it through `muxctl mcp`.

A script fails after much noise. The agent finds the error, looks at values in pdb, mends the
script's input, and runs it again.
"""

import sys

SCRIPT = """\
import sys
def total(path):
    amounts = []
    for number, row in enumerate(open(path)):
        print(f"reading {number + 1}", end="\\r" if number % 20 else "\\n", flush=True)
        name, amount = row.strip().split(",")
        amounts.append(int(amount))
    return sum(amounts)
print("\\ntotal", total("orders.csv"))
"""
ERROR = "ValueError: invalid literal for int() with base 10: '1O'"
QUESTIONS = ["p number", "p name", "p amount", "p len(amounts)", "p amounts[-2:]"]
VALUES = ["900", "'odd'", "'1O'", "900", "[898, 899]"]
_RUN = f"{sys.executable} report.py"
_DEBUG = f"{sys.executable} -m pdb -c continue report.py"
_MEND = f"sed -i s/1O/10/ orders.csv; {_RUN}"
_PROMPT = r"\(Pdb\) $"


def _prepare(folder):
    (folder / "report.py").write_text(SCRIPT)
    (folder / "orders.csv").write_text("".join(f"n,{n}\n" for n in range(900)) + "odd,1O\n")


async def in_one_call_a_step(agent, folder):
    _prepare(folder)
    pane = (await agent("create"))["pane"]
    failed = await agent("run", target=pane, command=_RUN, filter="Error")

    async def ask(line, wait=_PROMPT):
        return (await agent("send", target=pane, text=line, enter=True, wait=wait))["text"]

    await ask(_DEBUG)
    values = [(await ask(line)).splitlines()[0] for line in QUESTIONS]
    await agent("keys", target=pane, keys=["C-d"], wait=_PROMPT)
    await agent("keys", target=pane, keys=["C-d"], wait="sh> $")
    mended = await agent("run", target=pane, command=_MEND, filter="total")
    return {"error": failed["output"].strip(), "values": values, "status": mended["status"]}


async def by_send_wait_and_capture(agent, folder):
    """The same with the tools of muxd 0.2.0, whose `wait` gives a match and no more."""
    _prepare(folder)
    pane = (await agent("create"))["pane"]
    failed = await agent("run", target=pane, command=_RUN)

    async def until(typed, wait=_PROMPT):
        await agent("wait", target=pane, text=wait, after=(await typed)["mark"])

    async def ask(line):
        await until(agent("send", target=pane, text=line, enter=True))
        return (await agent("capture", target=pane))["text"]

    await ask(_DEBUG)
    values = [(await ask(line)).splitlines()[-2] for line in QUESTIONS]
    await until(agent("keys", target=pane, keys=["C-d"]))
    await until(agent("keys", target=pane, keys=["C-d"]), "sh> $")
    mended = await agent("run", target=pane, command=_MEND)
    error = failed["output"].splitlines()[-1]
    return {"error": error, "values": values, "status": mended["status"]}
