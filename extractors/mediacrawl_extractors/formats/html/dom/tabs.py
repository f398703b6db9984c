"""Moves each tab's label to the head of its panel, since all the panels are read one after another."""

from selectolax.lexbor import LexborHTMLParser, LexborNode

TAB_LISTS = "[role=tablist], .nav-tabs, .tabbed-labels"
PANELS = "[role=tabpanel], .tab-pane, .tabbed-block"
MAX_LABEL, REACH = 80, 3


def label_panels(page: LexborHTMLParser, tab_list: LexborNode) -> list[LexborNode]:
    """Returns the labels that have moved."""
    tabs = tab_list.css("[role=tab]") or tab_list.css("a, button, label")
    labels = [" ".join(tab.text(separator=" ").split()) for tab in tabs]
    if not all(0 < len(label) <= MAX_LABEL for label in labels) or tab_list.css_first(PANELS):
        return []
    holder, panels = tab_list, list[LexborNode]()
    for _ in range(REACH):
        if not panels and holder.parent:
            holder = holder.parent
            first = holder.css_first(PANELS)
            panels = [it for it in first.parent.iter() if _is_like(it, first)] if first and first.parent else []
    # Some pages build only the open panel, and which that is may not be known.
    if len(panels) != len(tabs):
        return []
    by_id = {panel.id: panel for panel in panels}
    for tab, label, panel in zip(tabs, labels, panels, strict=True):
        target = tab.attributes.get("aria-controls") or (tab.attributes.get("href") or "").removeprefix("#")
        if opening := by_id.get(target, panel).child:
            heading = page.create_node("div")
            heading.attrs["role"], heading.attrs["style"] = "tab", "font-weight:bold"
            heading.insert_child(label)
            opening.insert_before(heading)
    return tabs


def _is_like(node: LexborNode, panel: LexborNode) -> bool:
    own, other = node.attributes, panel.attributes
    if other.get("role") == "tabpanel":
        return own.get("role") == "tabpanel"
    return not {"tab-pane", "tabbed-block"}.isdisjoint((own.get("class") or "").split())
