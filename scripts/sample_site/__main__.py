import argparse
from pathlib import Path

from scripts.sample_site import film, music, office, pages, photographs, report, talk

parser = argparse.ArgumentParser(description="Build the demo site. The same packages give the same bytes.")
parser.add_argument("folder", nargs="?", type=Path, default=Path(__file__).parents[2] / "samples" / "site")
parser.add_argument(
    "--voice",
    type=Path,
    help="also make the talk, with `piper` and this file: en_US-ljspeech-medium.onnx of rhasspy/piper-voices",
)
arguments = parser.parse_args()
site: Path = arguments.folder

library = site / "library"
library.mkdir(parents=True, exist_ok=True)
pages.write_all(site)
report.write(library / "sky-report-2025.pdf")
office.write_guide(library / "visitor-guide.docx")
office.write_log(library / "observing-log-2025.xlsx")
music.write(library / "waltz-for-a-clear-night.mp3")
photographs.write_all(library)
film.write(library / "one-night-on-skerrow.mp4")
if arguments.voice:
    (site / "talks").mkdir(exist_ok=True)
    talk.write(site / "talks" / "how-to-count-meteors.mp4", arguments.voice)
