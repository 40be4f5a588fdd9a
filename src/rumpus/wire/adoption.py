"""Has picows parse a socket that uvicorn accepted. Only this module relies on picows' unexported `WSProtocol`."""

import asyncio
from collections.abc import Callable

from picows import (
    WSAutoPingStrategy,
    WSListener,
    WSUpgradeRequest,
    WSUpgradeResponse,
    WSUpgradeResponseWithListener,
)
from picows.picows import WSProtocol  # type: ignore[attr-defined]

_REQUEST = (
    b"GET / HTTP/1.1\r\nupgrade: websocket\r\nconnection: upgrade\r\n"
    b"sec-websocket-version: 13\r\nsec-websocket-key: %b\r\n\r\n"
)
"""picows gets this in place of the real request, since it refuses Firefox's `Connection: keep-alive, Upgrade`."""


class _Inert:
    """Stands in for picows' socket and logger, on which it would spend seven system calls and a new logger each."""

    def nothing(self, *args: object) -> int:
        return 0

    setsockopt = getsockopt = fileno = isEnabledFor = info = warning = error = exception = nothing


_INERT = _Inert()


class _Tap:
    """The transport that picows writes to. Every byte passes through us, so nothing overtakes queued output."""

    __slots__ = ("write",)

    def __init__(self, write: Callable[[bytes], None]) -> None:
        self.write = write

    @staticmethod
    def get_extra_info(name: str) -> _Inert:
        # With an `ssl_object`, picows never writes to the descriptor itself.
        return _INERT

    get_write_buffer_size = close = abort = _INERT.nothing


def adopt(
    transport: asyncio.Transport, key: str, listener: WSListener, write: Callable[[bytes], None], max_frame_bytes: int
) -> None:
    """Deliver the transport's frames to the listener.

    `write` gets the 101 response at once, and later a close frame if picows finds a frame invalid or too large.
    """
    response = WSUpgradeResponse.create_101_response()

    def answer(request: WSUpgradeRequest) -> WSUpgradeResponseWithListener:
        return WSUpgradeResponseWithListener(response, listener)

    protocol = WSProtocol(
        host_port=None,
        ws_path=None,
        is_client_side=False,
        ws_listener_factory=answer,
        logger=_INERT,
        disconnect_on_exception=True,
        websocket_handshake_timeout=None,
        enable_auto_ping=False,
        auto_ping_idle_timeout=0,
        auto_ping_reply_timeout=0,
        auto_ping_strategy=WSAutoPingStrategy.PING_WHEN_IDLE,
        enable_auto_pong=False,
        max_frame_size=max_frame_bytes,
        extra_headers=None,
        read_buffer_init_size=0,
    )
    protocol.connection_made(_Tap(write))
    request = _REQUEST % key.encode()
    protocol.get_buffer(-1)[: len(request)] = request
    protocol.buffer_updated(len(request))
    # picows would keep both sets of headers for the life of the connection.
    del protocol.transport.request.headers, response.headers
    transport.set_protocol(protocol)
