"""The app, on a server that is busy for a second whenever a live part asks to be redrawn."""

import time

import streamlit as st
from starlette.middleware import Middleware
from streamlit.proto.BackMsg_pb2 import BackMsg

from app import main, with_workers


def busy(app):
    async def serve(scope, receive, send):
        async def receive_late():
            message = await receive()
            if BackMsg.FromString(message.get("bytes") or b"").rerun_script.fragment_id:
                time.sleep(1)
            return message

        await app(scope, receive_late, send)

    return serve


app = st.App(main, lifespan=with_workers, middleware=[Middleware(busy)])
