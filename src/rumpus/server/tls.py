"""HTTPS and secure WebSockets, with no proxy."""

import ssl
from pathlib import Path

from msgspec import Struct

from rumpus.server.loading import SetupError


class TlsSettings(Struct, frozen=True, kw_only=True):
    certificate: Path | None = None
    """A PEM file with the certificate and its chain. With it, the port speaks only TLS."""
    key: Path | None = None
    """The private key's PEM file, unless the key is in the certificate's."""

    def __post_init__(self) -> None:
        if self.key and not self.certificate:
            raise ValueError("key needs certificate too")


def tls_context(settings: TlsSettings) -> ssl.SSLContext | None:
    if settings.certificate is None:
        return None
    key = settings.key or settings.certificate

    def no_password() -> str:
        raise SetupError(f"The key in {key} is encrypted: remove its password with `openssl pkey`")

    context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    try:
        context.load_cert_chain(settings.certificate, key, no_password)
    except OSError as error:
        cause = "they are not a PEM certificate and its key" if isinstance(error, ssl.SSLError) else error.strerror
        raise SetupError(f"Cannot use the certificate {settings.certificate} with the key {key}: {cause}") from None
    return context
