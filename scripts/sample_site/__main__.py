import argparse
from pathlib import Path

from scripts.sample_site import film, music, office, pages, photographs, report

parser = argparse.ArgumentParser(description="Build the demo site. The same packages give the same bytes.")
parser.add_argument("folder", nargs="?", type=Path, default=Path(__file__).parents[2] / "samples" / "site")
site: Path = parser.parse_args().folder

library = site / "library"
library.mkdir(parents=True, exist_ok=True)
pages.write_all(site)
report.write(library / "sky-report-2025.pdf")
office.write_guide(library / "visitor-guide.docx")
office.write_log(library / "observing-log-2025.xlsx")
music.write(library / "waltz-for-a-clear-night.mp3")
photographs.write_all(library)
film.write(library / "one-night-on-skerrow.mp4")
