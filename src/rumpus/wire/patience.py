"""uvicorn's HTTP protocol with the limits that it lacks: it waits for ever for a request, and takes any headers."""

import asyncio
from time import monotonic
from typing import Any

from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol

from rumpus.wire.hub import Hub

_SOCKETS_PER_CONNECTION = 6
"""A browser opens this many to one server."""


class ImpatientHttp(HttpToolsProtocol):
    def __init__(self, hub: Hub, **uvicorn_arguments: Any) -> None:
        super().__init__(**uvicorn_arguments)
        self._hub = hub
        self._header_bytes = 0
        """How much has come of a request's head, or since the last byte of its body: trailers are kept too."""
        self._in_body = False
        self._counted: str | None = None
        self.slot = 0

    def _set_deadline(self) -> None:
        self._hub.alarms.set(self, monotonic() + self._hub.settings.connect_timeout)

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        self._set_deadline()
        hub = self._hub
        self._counted = hub.trust.direct_subscriber(self.client[0]) if self.client else None
        if self._counted is not None:
            hub.requesters[self._counted] += 1
            # Sockets that never finish a request would otherwise let one address use up every descriptor.
            if hub.requesters[self._counted] > _SOCKETS_PER_CONNECTION * hub.settings.connections_per_address:
                hub.stats.drops["too_many_connections"] += 1
                transport.abort()

    def _let_go(self) -> None:
        self._hub.alarms.clear(self)
        counted, self._counted, requesters = self._counted, None, self._hub.requesters
        if counted is not None:
            requesters[counted] -= 1
            if not requesters[counted]:
                del requesters[counted]

    def data_received(self, data: bytes) -> None:
        if not self.slot:
            self._set_deadline()
        limit = self._hub.settings.max_header_bytes
        room = limit - self._header_bytes
        self._header_bytes += len(data)
        if room < 0 or (len(data) > room and not self._in_body and data.find(b"\r\n\r\n", 0, room) < 0):
            self._hub.stats.drops["too_large"] += 1
            self.send_400_response(f"A request's headers may have at most {limit} bytes (max_header_bytes).")
            return
        super().data_received(data)

    def on_headers_complete(self) -> None:
        self._header_bytes, self._in_body = 0, True
        super().on_headers_complete()

    def on_body(self, body: bytes) -> None:
        self._header_bytes = 0
        super().on_body(body)
        if not self.cycle or not self.cycle.response_complete:
            self._set_deadline()

    def on_message_complete(self) -> None:
        self._header_bytes, self._in_body = 0, False
        # A body that outlasts its answer cancels uvicorn's keep-alive timer, so then the deadline stays.
        if not self.cycle or not self.cycle.response_complete:
            self._hub.alarms.clear(self)
        super().on_message_complete()

    def handle_websocket_upgrade(self) -> None:
        self._let_go()
        super().handle_websocket_upgrade()
        # The parser refers back to us, and uvicorn leaves that cycle for the collector at each upgrade.
        self.parser = None  # type: ignore[assignment]

    def pause_writing(self) -> None:
        super().pause_writing()
        self._set_deadline()

    def resume_writing(self) -> None:
        super().resume_writing()
        if not (self._header_bytes or self._in_body):
            self._hub.alarms.clear(self)

    def on_alarm(self) -> None:
        if self.flow.read_paused and not self.flow.write_paused:
            # It is the application that is slow to take the body.
            self._set_deadline()
            return
        self._hub.stats.drops["stalled" if self.flow.write_paused else "slow_request"] += 1
        self.transport.abort()

    def connection_lost(self, exc: Exception | None) -> None:
        self._let_go()
        super().connection_lost(exc)
