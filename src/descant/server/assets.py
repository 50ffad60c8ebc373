"""The pages' styles and scripts. Their address changes with their content, so browsers need fetch them only once."""

from hashlib import sha256
from pathlib import Path

from starlette.responses import Response
from starlette.staticfiles import StaticFiles
from starlette.types import Scope

FOLDER = Path(__file__).with_name("static")
STATIC = "static/" + sha256(b"".join(path.read_bytes() for path in sorted(FOLDER.iterdir()))).hexdigest()[:10]


class Assets(StaticFiles):
    def __init__(self) -> None:
        super().__init__(directory=FOLDER)

    async def get_response(self, path: str, scope: Scope) -> Response:
        response = await super().get_response(path, scope)
        response.headers["Cache-Control"] = "max-age=31536000, immutable"
        if path.endswith(".js"):  # Windows may register scripts as plain text, which browsers refuse to run
            response.headers["Content-Type"] = "text/javascript; charset=utf-8"
        return response
