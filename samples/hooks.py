"""All four hooks, for the sample site: mediacrawl crawl URL --hooks samples/hooks.py"""

from mediacrawl import Hooks, Link, Record, Request, Response


class Observatory(Hooks):
    def prepare_request(self, request: Request) -> None:
        request.headers["Accept-Language"] = "en"

    def accept_response(self, response: Response) -> bool:
        # Some sites send their apology with status 200. Rejecting it has the page fetched again.
        return b"Back in a moment" not in response.body.read(2000)

    def follow_link(self, link: Link, page: Record) -> bool:
        return not link.url.endswith(".xlsx")

    def finish_record(self, record: Record) -> Record | None:
        if record.kind == "text":
            return None
        record.fields["words"] = [str(len((record.text or "").split()))]
        return record
