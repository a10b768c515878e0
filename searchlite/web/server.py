"""Listens on loopback, and serves the page and its API."""

import mimetypes
import secrets
import socket
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from threading import Thread

import uvicorn
from fastapi import FastAPI, Request
from fastapi.responses import JSONResponse
from fastapi.staticfiles import StaticFiles

from searchlite import __version__
from searchlite.errors import SearchliteError, UnreadablePhoto, UsageError
from searchlite.library import Library
from searchlite.web.guard import Guard
from searchlite.web.routes import captions, collection, photos, search, training
from searchlite.web.schemas import displayable


def create_app(library: Library, token: str, port: int) -> FastAPI:
    app = FastAPI(
        title="searchlite",
        version=__version__,
        description="Every request needs the token, as `?token=` or `Authorization: Bearer`.",
        docs_url=None,  # both viewers load from a CDN
        redoc_url=None,
        # FastAPI would send queries to any collector that OpenTelemetry's variables name.
        telemetry={"auto_configure": False, "tracing": False, "metrics": False, "logs": False},
    )
    for resource in (search, photos, collection, captions, training):
        app.include_router(resource.routes(library), prefix="/api")
    mimetypes.add_type("text/javascript", ".js")  # Windows' registry may say otherwise
    app.mount("/", StaticFiles(directory=Path(__file__).with_name("static"), html=True))
    app.add_middleware(Guard, token=token, port=port)

    @app.exception_handler(SearchliteError)
    def explain(_: Request, error: SearchliteError) -> JSONResponse:
        status = (
            400
            if isinstance(error, UsageError)
            else 404
            if isinstance(error, UnreadablePhoto)
            else 409
        )
        return JSONResponse({"detail": displayable(error)}, status)

    return app


def run(library: Library, port: int, announce: Callable[[str], object]) -> None:
    library.status()  # an unusable library should fail here, and not on the page
    try:
        listener = socket.create_server(("127.0.0.1", port))
    except OSError as error:
        raise SearchliteError(
            f"Cannot listen on port {port}: {error.strerror}. Try another."
        ) from None
    with listener:
        # Accepted connections inherit this. Without it, a reply's body waits 40 ms for an ACK.
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        port, token = listener.getsockname()[1], secrets.token_urlsafe(24)
        # No access log: it would hold the token and the queries.
        config = uvicorn.Config(
            create_app(library, token, port), log_level="error", access_log=False, ws="none"
        )
        Thread(target=_warm, args=[library], daemon=True).start()
        announce(f"http://127.0.0.1:{port}/?token={token}")
        with suppress(KeyboardInterrupt):
            uvicorn.Server(config).run([listener])


def _warm(library: Library) -> None:
    with suppress(SearchliteError):  # the first real search will report it
        library.search("사진", k=1)
