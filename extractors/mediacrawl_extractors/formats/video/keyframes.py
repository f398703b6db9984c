"""Writes the keyframes' pictures and the contact sheet."""

from mediacrawl_extractors.draft import Draft
from mediacrawl_extractors.fingerprints.picture import phash
from mediacrawl_extractors.formats.video.contact_sheet import ContactSheet
from mediacrawl_extractors.formats.video.pictures import Display, jpeg
from mediacrawl_extractors.formats.video.retrieval import retrieve
from mediacrawl_extractors.formats.video.scan import Scan
from mediacrawl_extractors.model.media import Keyframe
from mediacrawl_extractors.pending import leave_frame
from mediacrawl_extractors.source import Source


def save_keyframes(source: Source, found: Scan, display: Display, draft: Draft) -> list[Keyframe]:
    picks, keyframes = found.picks, []
    sheet = ContactSheet(len(picks))
    for pick, frame in retrieve(source, picks, draft.allow, found.lead):
        picture = display.picture(frame)
        path = draft.save(jpeg(picture), "image/jpeg") if draft.options.folder else None
        if "pictures" in draft.options.leave:
            leave_frame(draft, pick.time, jpeg(picture))
        keyframes.append(Keyframe(pick.time, pick.shot, path, round(pick.score, 3), phash(picture)))
        sheet.add(pick.time, picture)
        draft.allow()
    if keyframes:
        draft.attach("thumbnail", jpeg(sheet.draw()), "image/jpeg")
    if len(keyframes) < len(picks):
        draft.missing("corrupt", f"{len(picks) - len(keyframes)} of its keyframes cannot be decoded")
    return sorted(keyframes, key=lambda keyframe: keyframe.time)
