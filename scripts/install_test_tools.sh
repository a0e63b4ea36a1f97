#!/bin/sh
# Chromium and nginx, where apt can install them.
set -eu
has() { command -v "$1" >/dev/null; }
if has apt-get && [ "$(id -u)" = 0 ] && ! { has chromium && has nginx; }; then
    apt-get update -qq
    DEBIAN_FRONTEND=noninteractive apt-get install -y -qq chromium nginx-light >/dev/null
fi
