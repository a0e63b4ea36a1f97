"""python -m benchmarks [NAME…]"""

import sys
from importlib import import_module

NAMES = ("epochs", "families", "picture", "modules", "graphs", "pages", "wide", "room")

for name in sys.argv[1:] or NAMES:
    if name not in (*NAMES, "soak"):  # that one takes a quarter of an hour, so only on request
        sys.exit(f"There is no benchmark called {name!r}. Choose from {', '.join(NAMES)}, soak.")
    import_module(f"benchmarks.{name}").main()
