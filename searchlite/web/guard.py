"""Keeps other sites, and other users of this computer, away from the photos."""

import secrets

from starlette.datastructures import MutableHeaders
from starlette.requests import Request
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

MAX_UPLOAD_BYTES = 150_000_000
_MAX_JSON_BYTES = 1_000_000

_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
    ),
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
    # Or private pictures would outlive a prune in the browser's cache.
    "Cache-Control": "no-store",
}


class Guard:
    def __init__(self, app: ASGIApp, token: str, port: int) -> None:
        self._app = app
        self._token = token.encode()
        self._hosts = {f"127.0.0.1:{port}", f"localhost:{port}"}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_guarded(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        refusal = self._refusal(Request(scope)) if scope["type"] == "http" else None
        answer = JSONResponse({"detail": refusal[1]}, refusal[0]) if refusal else self._app
        await answer(scope, receive, send_guarded)

    def _refusal(self, request: Request) -> tuple[int, str] | None:
        headers, path = request.headers, request.scope["path"]
        # Another name for this address is how a web site gets round the same-origin rule.
        if (host := headers.get("host")) not in self._hosts:
            return 403, "Use the address that `searchlite serve` printed."
        if path.startswith(("/api/", "/openapi")):
            given = request.query_params.get("token") or headers.get("authorization", "")
            if not secrets.compare_digest(given.removeprefix("Bearer ").encode(), self._token):
                return 401, "The token is missing or old. Use the address that `serve` printed."
        if request.method in ("GET", "HEAD"):
            return None
        own_origin = headers.get("origin", f"http://{host}") == f"http://{host}"
        if not own_origin or headers.get("sec-fetch-site", "none") not in ("same-origin", "none"):
            return 403, "Other sites may not change this library."
        if "transfer-encoding" in headers:
            return 411, "Send a Content-Length."
        limit = MAX_UPLOAD_BYTES if path == "/api/uploads" else _MAX_JSON_BYTES
        if int(headers.get("content-length", 0)) > limit:
            return 413, f"That is larger than the limit of {limit // 10**6} MB."
        return None
