"""Does one step of a slow stage, and turns whatever happens there into a result."""

import logging

from mediacrawl_extractors.errors import ExtractionError
from mediacrawl_extractors.model import Problem
from mediacrawl_extractors.source import Source
from mediacrawl_extractors.stages import Allow, StageRequest, StageResult, Transcribe

log = logging.getLogger(__name__)


def run_stage(source: Source, request: StageRequest, allow: Allow) -> StageResult:
    try:
        if isinstance(request, Transcribe):
            from mediacrawl_extractors.stages.speech import transcribe

            return transcribe(source, request, allow)
        from mediacrawl_extractors.stages.picture_text import read_picture

        return read_picture(source, request, allow)
    except ExtractionError as error:
        return StageResult(problem=Problem(error.code, str(error)))
    except ImportError as error:
        return StageResult(problem=Problem("missing_program", str(error)))
    except Exception as error:
        log.debug("a slow stage failed on %s", source.name, exc_info=error)
        return StageResult(problem=Problem("crash", f"{type(error).__name__}; --verbose shows where"))
