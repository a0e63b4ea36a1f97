"""The addresses that the server prints when it starts."""

import socket

import psutil
import streamlit as st


def welcome() -> str:
    host, port = st.get_option("server.address"), st.get_option("server.port")
    path = f"/{st.get_option('server.baseUrlPath').strip('/')}".rstrip("/")
    if host not in (None, "", "0.0.0.0", "::"):
        return f"gnnlab is running at http://{f'[{host}]' if ':' in host else host}:{port}{path}"
    lines = [f"gnnlab is running at http://127.0.0.1:{port}{path}"]
    lines += [f"For the room: http://{address}:{port}{path}" for address in _own_addresses()]
    return "\n".join(lines)


def _own_addresses() -> list[str]:
    """Read from the network interfaces, so that no packet leaves the machine."""
    found = [
        address.address
        for addresses in psutil.net_if_addrs().values()
        for address in addresses
        if address.family == socket.AF_INET and not address.address.startswith(("127.", "169.254."))
    ]
    return found or [socket.gethostname()]
