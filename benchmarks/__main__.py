"""python -m benchmarks [NAME…]"""

import sys
from importlib import import_module

NAMES = (
    "epochs",
    "families",
    "picture",
    "modules",
    "graphs",
    "pages",
    "wide",
    "room",
    "greedy",
    "peaks",
)
LONG = ("hall", "site", "soak")  # a quarter of an hour each, so only on request

for name in sys.argv[1:] or NAMES:
    if name not in (*NAMES, *LONG):
        sys.exit(f"There is no benchmark called {name!r}. Choose from {', '.join(NAMES + LONG)}.")
    import_module(f"benchmarks.{name}").main()
