"""RenderError has a module of its own, so that it can be caught without importing Playwright."""

from mediacrawl_extractors import Problem


class RenderError(Exception):
    """The page could not be rendered; the message says why."""

    def __init__(self, code: str, message: str) -> None:
        super().__init__(message)
        self.problem = Problem(code, message)
