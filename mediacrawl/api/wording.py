"""Words that the commands and the web page share."""


def plural(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def page_noun(kind: str) -> str:
    return {"presentation": "slide", "spreadsheet": "sheet"}.get(kind, "page")
