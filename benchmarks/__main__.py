"""python -m benchmarks [NAME…]"""

import sys
from importlib import import_module

NAMES = ("epochs", "families", "picture", "graphs", "pages")

for name in sys.argv[1:] or NAMES:
    if name not in NAMES:
        sys.exit(f"There is no benchmark called {name!r}. Choose from {', '.join(NAMES)}.")
    import_module(f"benchmarks.{name}").main()
