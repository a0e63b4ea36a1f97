#!/bin/sh
# The tests drive Chromium. As root on Debian it comes from apt; elsewhere, from Playwright.
set -eu
has() { command -v "$1" >/dev/null; }
if has apt-get && [ "$(id -u)" = 0 ] && ! has chromium; then
    apt-get update -qq
    DEBIAN_FRONTEND=noninteractive apt-get install -y -qq chromium >/dev/null
fi
has chromium || has chromium-browser || has google-chrome || "$1" install chromium
