"""Before anything is installed: has every library a wheel for this machine and this Python?"""

import platform
import sys

ADVICE = "A site made by `gnnlab publish` needs only a browser: see docs/hosting.md."


def obstacle(system: str, machine: str, macos: str, python: "tuple[int, ...]") -> str:
    if python != (3, 14):
        why = ": openTSNE and orjson have no build for a later one yet" if python > (3, 14) else ""
        return f"gnnlab needs Python 3.14{why}. Install it, or name it: make PYTHON=/its/path"
    if system == "darwin" and (machine != "arm64" or int(macos.split(".")[0]) < 14):
        return f"On a Mac, torch needs Apple silicon, a Python built for it, and macOS 14. {ADVICE}"
    if system == "win32" and machine == "arm64":
        return f"On Windows, torch needs the x86-64 build of Python. {ADVICE}"
    return ""


if __name__ == "__main__":
    built_for = "arm64" if "ARM64" in sys.version else platform.machine()
    built_for = "x86_64" if "AMD64" in sys.version else built_for  # an ARM laptop emulates it
    sys.exit(obstacle(sys.platform, built_for, platform.mac_ver()[0], sys.version_info[:2]) or 0)
