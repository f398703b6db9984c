"""Describes the routes in OpenAPI 3.1, from the types that they take and give."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from msgspec import json

from mediacrawl import __version__
from mediacrawl.web.json_api.shapes import Refusal


class Route(NamedTuple):
    method: str
    path: str
    # Its docstring is the route's summary.
    function: Callable[..., Any]
    # `bytes` stands for a file, here and in `body`.
    answer: type
    # Those of the path and the query.
    parameters: type | None = None
    body: type | None = None


def description_of(routes: Sequence[Route]) -> dict[str, Any]:
    used = (shape for route in routes for shape in (route.answer, route.parameters, route.body) if shape)
    shapes = list(dict.fromkeys([Refusal, *used]))
    schemas, components = json.schema_components(shapes, ref_template="#/components/schemas/{name}")

    def content(shape: type) -> dict[str, Any]:
        if shape is bytes:
            return {"content": {"application/octet-stream": {"schema": {"type": "string", "format": "binary"}}}}
        return {"content": {"application/json": {"schema": schemas[shapes.index(shape)]}}}

    paths: dict[str, dict[str, Any]] = {}
    for route in routes:
        operation = paths.setdefault(route.path, {})[route.method.lower()] = {
            "operationId": route.function.__name__,
            "summary": route.function.__doc__,
            "parameters": _parameters(route.path, components[route.parameters.__name__]) if route.parameters else [],
            "responses": {
                "200": {"description": "Done", **content(route.answer)},
                "default": {"description": "Refused or failed", **content(Refusal)},
            },
        }
        if route.body:
            operation["requestBody"] = {"required": True, **content(route.body)}
    return {
        "openapi": "3.1.0",
        "info": {"title": "mediacrawl", "version": __version__},
        "paths": paths,
        "security": [{}, {"token": []}],
        "components": {"schemas": components, "securitySchemes": {"token": {"type": "http", "scheme": "bearer"}}},
    }


def _parameters(path: str, schema: dict[str, Any]) -> list[dict[str, Any]]:
    return [
        {
            "name": name,
            "in": "path" if f"{{{name}}}" in path else "query",
            "required": name in schema.get("required", ()),
            "schema": own,
        }
        for name, own in schema["properties"].items()
    ]
