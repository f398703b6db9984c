"""What form controls show."""

from mediacrawl_extractors.blocks import check_box
from mediacrawl_extractors.formats.office.controls import captioned
from mediacrawl_extractors.formats.office.odf.names import FIELD, FORM, TEXT, XML_ID
from mediacrawl_extractors.io.safe_xml import Element, local_name


def control_texts(forms: Element) -> dict[str, str]:
    """By the id with which a shape places each."""
    controls = ((each.get(XML_ID) or each.get(FORM + "id"), each) for each in forms.iter(FORM + "*"))
    return {name: _shown(control) for name, control in controls if name}


def field_text(mark: Element) -> str:
    """For the check boxes and drop-down lists that came from Word."""
    values = [(each.get(FIELD + "name"), each.get(FIELD + "value", "")) for each in mark]
    if mark.get(FIELD + "type", "").endswith("FORMCHECKBOX"):
        return check_box(("Checkbox_Checked", "true") in values)
    entries = (value for name, value in values if name == "Dropdown_ListEntry")
    return next((entry for at, entry in enumerate(entries) if ("Dropdown_Selected", str(at)) in values), "")


def _shown(control: Element) -> str:
    kind, label = local_name(control), str(control.get(FORM + "label", ""))
    if kind == "checkbox":
        return captioned(_current(control, "state") == "checked", label)
    if kind == "radio":
        return captioned(_current(control, "selected") == "true", label)
    if kind == "listbox":
        options = control.findall(FORM + "option")
        for name in ("current-selected", "selected"):
            if chosen := [each.get(FORM + "label", "") for each in options if each.get(FORM + name) == "true"]:
                return ", ".join(chosen)
    if kind in ("password", "hidden"):
        return ""
    paragraphs = "\n".join("".join(each.itertext()) for each in control.iterchildren(TEXT + "p"))
    return label or _current(control, "value") or paragraphs


def _current(control: Element, name: str) -> str:
    """Without a current one, the default holds."""
    return str(control.get(f"{FORM}current-{name}") or control.get(FORM + name, ""))
