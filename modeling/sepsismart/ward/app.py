"""The ward page and its JSON API."""

from collections.abc import Awaitable, Callable
from importlib.metadata import version
from pathlib import Path
from typing import Annotated

import fastapi
from fastapi import FastAPI, HTTPException, Query, Request, Response
from fastapi.staticfiles import StaticFiles

from sepsismart.ward import views
from sepsismart.ward.access import HEADERS, Access
from sepsismart.ward.board import Board

_STATIC = Path(__file__).with_name("static")
_Limit = Annotated[int, Query(ge=1, le=1000)]
_Id = Annotated[int, Query(ge=0, lt=2**63)]


def create_app(board: Board, access: Access) -> FastAPI:
    # FastAPI's own documentation pages load their scripts from the internet.
    app = FastAPI(
        title="sepsismart ward monitor",
        description=views.NOTICE,
        version=version("sepsismart"),
        docs_url=None,
        redoc_url=None,
        # The machine's OpenTelemetry settings would otherwise export addresses that name stays.
        telemetry={"tracing": False, "metrics": False, "logs": False, "auto_configure": False},
    )

    @app.middleware("http")
    async def guard(request: Request, answer: Callable[[Request], Awaitable[Response]]) -> Response:
        if (response := access.refusal(request)) is None:
            response = await answer(request)
            access.remember(request, response)
        response.headers.update(HEADERS)
        return response

    @app.get("/api/ward")
    def ward() -> views.Ward:
        """The occupied beds: at alarm, with an open alarm, with no current risk, then by risk."""
        return board.ward()

    @app.get("/api/status", responses={503: {"model": views.Status}})
    def status(response: Response) -> views.Status:
        """Answers 503 while the risks are not current, for a supervisor to watch."""
        found = board.status()
        response.status_code = 200 if found.is_current else 503
        return found

    @app.get("/api/stays/{stay_id:path}")
    def stay(stay_id: str) -> views.Patient:
        """One stay, with every prediction and alarm as it was shown. It outlasts discharge."""
        if (patient := board.patient(stay_id)) is None:
            raise HTTPException(404, "There is no such stay.")
        return patient

    @app.get("/api/alarms")
    def alarms(after: _Id = 0, limit: _Limit = 100) -> list[views.Alarm]:
        """The alarms whose id is above `after`, oldest first."""
        return board.alarms(after, limit)

    @app.get("/api/handover")
    def handover(hours: Annotated[int, Query(ge=1, le=24 * 366)] = 12) -> list[views.Alarm]:
        """Every open alarm, then the others of the last `hours`, also of patients who have left."""
        return board.handover(hours)

    @app.post("/api/alarms/{alarm_id}/acknowledgement")
    def acknowledge(
        alarm_id: Annotated[int, fastapi.Path(ge=0, lt=2**63)], given: views.NewAcknowledgement
    ) -> views.Alarm:
        """Records who saw an alarm. The first acknowledgement stands, and later ones are kept."""
        if (alarm := board.acknowledge(alarm_id, given)) is None:
            raise HTTPException(404, "There is no such alarm.")
        return alarm

    @app.get("/api/refused-rows")
    def refused_rows(limit: _Limit = 100, offset: _Id = 0) -> list[views.RefusedRow]:
        """Where the feed's malformed rows are, and what is wrong with them, newest first."""
        return board.refused_rows(limit, offset)

    app.mount("/", StaticFiles(directory=_STATIC, html=True))
    return app
