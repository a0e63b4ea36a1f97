#!/bin/sh
# The tests drive Chromium and nginx. As root on Debian both come from apt. Elsewhere Chromium
# comes from Playwright, and the proxy test is skipped without nginx.
set -eu
has() { command -v "$1" >/dev/null; }
if has apt-get && [ "$(id -u)" = 0 ] && ! { has chromium && has nginx; }; then
    apt-get update -qq
    DEBIAN_FRONTEND=noninteractive apt-get install -y -qq chromium nginx-light >/dev/null
fi
has chromium || has chromium-browser || has google-chrome || "$1" install chromium
