"""Listens on loopback, and serves the page and its API."""

import mimetypes
import secrets
import socket
from collections.abc import Callable
from contextlib import closing, suppress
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
from searchlite.web.jobs import Jobs
from searchlite.web.lessons import Lessons
from searchlite.web.routes import activity, captions, collection, folders, photos, search, training
from searchlite.web.schemas import Failure

_TYPES = {
    ".css": "text/css",
    ".html": "text/html",
    ".js": "text/javascript",
    ".svg": "image/svg+xml",
}


def create_app(library: Library, jobs: Jobs, token: str, port: int) -> FastAPI:
    app = FastAPI(
        title="searchlite",
        version=__version__,
        description="Every request needs the token, as `?token=` or `Authorization: Bearer`.",
        docs_url=None,  # both viewers load from a CDN
        redoc_url=None,
        # FastAPI would send queries to any collector that OpenTelemetry's variables name.
        telemetry={"auto_configure": False, "tracing": False, "metrics": False, "logs": False},
    )
    lessons = Lessons(library, jobs)
    for router in (
        *(resource.routes(library) for resource in (search, photos, collection)),
        captions.routes(library, lessons),
        folders.routes(library, jobs),
        training.routes(library, lessons),
        activity.routes(library, jobs, lessons),
    ):
        app.include_router(router, prefix="/api")
    for ending, kind in _TYPES.items():  # Windows' registry may say otherwise
        mimetypes.add_type(kind, ending)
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
        return JSONResponse(Failure.of(error).model_dump(), status)

    return app


def run(library: Library, port: int, announce: Callable[[str], object], watch: bool) -> None:
    library.status()  # an unusable library should fail here, and not on the page
    try:
        listener = socket.create_server(("127.0.0.1", port))
    except OSError as error:
        raise SearchliteError(
            f"Cannot listen on port {port}: {error.strerror}. Try another."
        ) from None
    with listener, closing(Jobs()) as jobs:
        # Accepted connections inherit this. Without it, a reply's body waits 40 ms for an ACK.
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        port, token = listener.getsockname()[1], secrets.token_urlsafe(24)
        # No access log: it would hold the token and the queries.
        config = uvicorn.Config(
            create_app(library, jobs, token, port),
            log_level="error",
            access_log=False,
            ws="none",
            timeout_graceful_shutdown=2,
        )
        Thread(target=_warm, args=[library], daemon=True).start()
        if watch:
            jobs.watch(library)
        announce(f"http://127.0.0.1:{port}/?token={token}")
        with suppress(KeyboardInterrupt):
            uvicorn.Server(config).run([listener])


def _warm(library: Library) -> None:
    with suppress(SearchliteError):  # the first real search will report it
        library.search("사진", k=1)
