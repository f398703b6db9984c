"""A source in, records out. This package knows neither the network nor the crawler.

The crawler may use what is listed here, and nothing else. Each name is imported on first use, so that a short
command does not load every reader.
"""

import ast
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from mediacrawl_extractors.blocks.writer import Writer
    from mediacrawl_extractors.detect import HEAD_SIZE, detect_type
    from mediacrawl_extractors.detect.catalogues import may_be_iiif
    from mediacrawl_extractors.detect.containers import OLE_SIGNATURE, ZIP_SIGNATURES
    from mediacrawl_extractors.detect.hints import is_textual
    from mediacrawl_extractors.detect.media import id3_spans
    from mediacrawl_extractors.dispatch import extract
    from mediacrawl_extractors.errors import Corrupt, Empty, ExtractionError, StorageError, TooLarge, Unsupported
    from mediacrawl_extractors.fingerprints.style import STYLE_BINS
    from mediacrawl_extractors.formats.html.content.fields import is_css, split_selector
    from mediacrawl_extractors.formats.html.content.shell import ENOUGH_TEXT, MEDIA_SELECTOR, SCRIPT_TYPE
    from mediacrawl_extractors.formats.html.dom.css import decoration_rules, imports
    from mediacrawl_extractors.formats.html.dom.parsing import encoding_and_markup
    from mediacrawl_extractors.formats.html.links.backgrounds import pictures_in_sheet
    from mediacrawl_extractors.formats.html.links.scripts import links_in_data
    from mediacrawl_extractors.formats.image import orientation_of
    from mediacrawl_extractors.formats.image.pixels import as_displayed
    from mediacrawl_extractors.formats.image.scaling import save_scaled
    from mediacrawl_extractors.formats.video.cutting import Stretch, cut_recording, cut_video
    from mediacrawl_extractors.formats.video.playlist import SegmentsElsewhere, parse_manifest
    from mediacrawl_extractors.formats.video.playlist.manifest import OPEN_END, Manifest, MediaSegment, Part, Rendition
    from mediacrawl_extractors.formats.video.playlist.pieces import Assembly, Piece
    from mediacrawl_extractors.formats.video.sound import RATE, Samples, read_piece, track_names
    from mediacrawl_extractors.io.assets import (
        ASSETS,
        PENDING,
        SCRATCH,
        asset_holders,
        pending_folder,
        save_asset,
        sha256_of,
    )
    from mediacrawl_extractors.io.sizes import GB, MB, format_size
    from mediacrawl_extractors.io.spool import Spool
    from mediacrawl_extractors.io.window import Window
    from mediacrawl_extractors.kinds import KINDS, Kind
    from mediacrawl_extractors.mailboxes import list_slots
    from mediacrawl_extractors.model import (
        CHUNK_SIZE,
        Asset,
        AssetRole,
        Fetch,
        Mail,
        Problem,
        Record,
        Status,
        failed_record,
        new_record,
        record_id,
        take_text,
    )
    from mediacrawl_extractors.model.blocks import Block, Segment
    from mediacrawl_extractors.model.catalogue import Catalogue
    from mediacrawl_extractors.model.entities import Entity
    from mediacrawl_extractors.model.links import Facts, Link, LinkRole
    from mediacrawl_extractors.model.media import Audio, Keyframe, Transcript, Video
    from mediacrawl_extractors.model.views import CONTENT_FIELDS
    from mediacrawl_extractors.model.views.chunks import SMALLEST_CHUNK, Box
    from mediacrawl_extractors.model.views.flow import Passage, passages_of
    from mediacrawl_extractors.model.views.spans import spans_of
    from mediacrawl_extractors.model.views.tables import cells_of
    from mediacrawl_extractors.ocr.recognition import read_block, recognize
    from mediacrawl_extractors.ocr.tesseract import has_language
    from mediacrawl_extractors.pending import SOUND, WHOLE, frame_ending, is_raster_picture, may_hold_speech
    from mediacrawl_extractors.registry import (
        MAILBOXES,
        MANIFESTS,
        MARKUP,
        PLAYLIST,
        PLUGIN_LOG,
        STREAMED,
        UNKNOWN,
        Format,
        formats_by_mime,
        formats_by_suffix,
        size_limit,
        version_of,
        warn_of_plugin,
    )
    from mediacrawl_extractors.source import ReadOptions, Slot, Source
    from mediacrawl_extractors.text.dates import iso_date
    from mediacrawl_extractors.text.decoding import SYSTEM_ENCODINGS, decode_text, encoding_of
    from mediacrawl_extractors.text.delimiters import SEPARATOR_LINE, delimited_rows, likeliest_delimiter
    from mediacrawl_extractors.text.mail_headers import mail_of, recipient
    from mediacrawl_extractors.text.normalize import clean_line, clean_text
    from mediacrawl_extractors.text.opt_outs import (
        NO_IMAGE_AI,
        TDM_DIRECTIVES,
        TDM_RESERVED,
        opt_outs_among,
        opt_outs_in_xmp,
        tdm_directives,
    )
    from mediacrawl_extractors.urls.addresses import role_by_name
    from mediacrawl_extractors.urls.iiif import service_of, shows_whole_picture
    from mediacrawl_extractors.urls.naming import saved_name
    from mediacrawl_extractors.urls.resolving import resolve
    from mediacrawl_extractors.urls.wrappers import file_in_bare_viewer
else:

    def __getattr__(name: str) -> object:
        if name not in _modules_by_name():
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        globals()[name] = value = getattr(import_module(_modules_by_name()[name]), name)
        return value


@cache
def _modules_by_name() -> dict[str, str]:
    """Reads the imports above, which never run."""
    listing = next(node for node in ast.parse(Path(__file__).read_bytes()).body if isinstance(node, ast.If))
    imports = (node for node in listing.body if isinstance(node, ast.ImportFrom))
    return {alias.name: node.module or "" for node in imports for alias in node.names}
