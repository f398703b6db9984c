"""Does one step of a slow stage, and turns whatever happens there into a result."""

import logging
import pkgutil

from mediacrawl.stages import Allow, StageRequest, StageResult, StepFailed
from mediacrawl_extractors import ExtractionError, Problem, Source

log = logging.getLogger(__name__)


def run_stage(source: Source, request: StageRequest, allow: Allow) -> StageResult:
    try:
        return StageResult(pkgutil.resolve_name(request.function)(source, allow, **request.arguments))
    except StepFailed as error:
        return StageResult(problem=error.args[0])
    except ExtractionError as error:
        return StageResult(problem=Problem(error.code, str(error)))
    except ImportError as error:
        return StageResult(problem=Problem("missing_program", str(error)))
    except Exception as error:
        log.debug("a slow stage failed on %s", source.name, exc_info=error)
        return StageResult(problem=Problem("crash", f"{type(error).__name__}; --verbose shows where"))
