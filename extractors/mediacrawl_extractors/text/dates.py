"""Reads the many spellings of a date, and gives ISO 8601 that is as precise as the source."""

import re
import unicodedata
from collections.abc import Iterator
from datetime import date, datetime

# No date is spelled longer than this.
MAX_LENGTH = 100
EARLIEST_YEAR, LATEST_YEAR = 1000, 2999
# What programs write when they have no date: the zero of Windows, of spreadsheets, and the like.
PLACEHOLDER_DAYS = {(1601, 1, 1), (1600, 12, 31), (1899, 12, 30), (1899, 12, 31)}
# These days are real, so only their zero hour is a placeholder: NTP, QuickTime, Unix and DOS.
EPOCHS = {datetime(year, 1, 1) for year in (1900, 1904, 1970, 1980)}

# In English, German, French, Spanish, Portuguese, Italian, Dutch and Russian.
MONTHS = (
    "january januar jänner janvier enero janeiro gennaio januari января",
    "february februar février febrero fevereiro febbraio februari февраля",
    "march märz mrz mars marzo março maart mrt марта",
    "april avril abril aprile апреля",
    "may mai mayo maio maggio mei maj мая май",
    "june juni juin junio junho giugno июня",
    "july juli juillet julio julho luglio июля",
    "august août agosto augustus августа",
    "september septembre septiembre setembro settembre сентября",
    "october oktober octobre octubre outubro ottobre октября",
    "november novembre noviembre novembro ноября",
    "december dezember décembre diciembre dezembro dicembre декабря",
)
# These count only in full, as they stand in a date: Polish, Czech, Ukrainian, Turkish, Finnish, Romanian, Greek,
# Indonesian, Arabic and Thai, and those of Swedish and Danish that differ from the above.
FULL_MONTHS = (
    "stycznia ledna січня ocak tammikuuta ianuarie ιανουαρίου يناير มกราคม",
    "lutego února лютого şubat helmikuuta februarie φεβρουαρίου فبراير กุมภาพันธ์",
    "marca března березня mart maaliskuuta martie μαρτίου maret مارس มีนาคม marts",
    "kwietnia dubna квітня nisan huhtikuuta aprilie απριλίου أبريل เมษายน",
    "maja května травня mayıs toukokuuta μαΐου مايو พฤษภาคม",
    "czerwca června червня haziran kesäkuuta iunie ιουνίου يونيو มิถุนายน",
    "lipca července липня temmuz heinäkuuta iulie ιουλίου يوليو กรกฎาคม",
    "sierpnia srpna серпня ağustos elokuuta αυγούστου agustus أغسطس สิงหาคม augusti",
    "września září вересня eylül syyskuuta septembrie σεπτεμβρίου سبتمبر กันยายน",
    "października října жовтня ekim lokakuuta octombrie οκτωβρίου أكتوبر ตุลาคม",
    "listopada listopadu листопада kasım marraskuuta noiembrie νοεμβρίου نوفمبر พฤศจิกายน",
    "grudnia prosince грудня aralık joulukuuta decembrie δεκεμβρίου desember ديسمبر ธันวาคม",
)
# Thai dates mostly count their years from 543 BC.
BUDDHIST_ERA, THAI = 543, "\u0e01-\u0e4e"
# Each name, and each start of one that has three letters or more.
MONTH_NUMBERS = {
    name[:length]: number
    for number, names in enumerate(MONTHS, 1)
    for name in names.split()
    for length in range(3, len(name) + 1)
    if name[:length] != "jui"
} | {name: number for number, names in enumerate(FULL_MONTHS, 1) for name in names.split()}
# The names that RFC 2822 defines. Others mean different things in different countries, and give no offset.
ZONES = {
    "z": "+00:00", "ut": "+00:00", "utc": "+00:00", "gmt": "+00:00",
    "est": "-05:00", "edt": "-04:00", "cst": "-06:00", "cdt": "-05:00",
    "mst": "-07:00", "mdt": "-06:00", "pst": "-08:00", "pdt": "-07:00",
}  # fmt: skip

YEAR, MONTH, DAY = r"(?P<year>\d{4})", r"(?P<month>\d\d?)", r"(?P<day>\d\d?)(?:st|nd|rd|th|er)?"
MONTH_NAME = rf"(?P<month>[a-zà-žΐ-ӿء-ي{THAI}]{{3,12}})\.?"
ZONE = (
    r" ?(?:(?:gmt|utc?)? ?(?P<sign>[+-])(?P<zone_hour>\d\d?)[:']?(?P<zone_minute>\d\d)?'?"
    r"|(?P<zone>[a-z]{1,5})(?:00'?(?:00'?)?)?)"
)
CLOCK = (
    r"(?:t|,? at |,? | - |(?<=[日일]))(?P<hour>\d\d?)"
    r"(?:[:.时時](?P<minute>\d\d?)分?(?:[:.]?(?P<second>\d\d)秒?(?P<fraction>[.,]\d+)?)?)?"
    r"(?: ?(?P<half>[ap])\.?m\.?)?"
)
TIME = rf"(?:{CLOCK})?(?:{ZONE})??"
SPELLINGS = (
    rf"{YEAR}(?P<gap>[-/:.]) ?{MONTH}(?:(?P=gap) ?{DAY}\.?{TIME})?",
    rf"(?:d:)?{YEAR}(?:(?P<month>\d\d)(?:(?P<day>\d\d)"
    rf"(?:[t ]?(?P<hour>\d\d)(?:(?P<minute>\d\d)(?P<second>\d\d)?)?)?(?:{ZONE})?)?)?",
    rf"{YEAR} ?[年년](?: ?{MONTH} ?[月월](?: ?{DAY} ?[日일]{TIME})?)?",
    rf"{MONTH_NAME}(?: {DAY})?,? {YEAR}{TIME}",
    rf"{DAY}(?:\.? | of | de |[-/]){MONTH_NAME}(?:,| de)?[-/ ]{YEAR}{TIME}",
    rf"{DAY}[- ]{MONTH_NAME}[- ](?P<year>\d\d)(?= \d\d:){TIME}",
    rf"{MONTH_NAME} {DAY}{CLOCK}(?:{ZONE})?? {YEAR}",
    rf"(?P<first>\d\d?)(?P<gap>[-/.]) ?(?P<other>\d\d?)(?P=gap) ?{YEAR}{TIME}",
)
# A word before a day and its month is taken for a weekday, in any language. A zone's name may repeat its offset.
WEEKDAY_OR_COMMENT = (
    r"^(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? ?"
    r"|^[^\d\s,]{1,14},? (?=\d\d?\.? (?:de )?[^\W\d]{3,10}\.? (?:de )?\d{4})"
    r"| ?[(\[].*[)\]]$|(?<= [+-]\d{4}) [a-z]{3,4}$"
)
# What may be a day's date within a line of text.
IN_TEXT = re.compile(
    r"(?<![\d/.-])(?:\d{4}(?P<gap>[-/.])\d\d?(?P=gap)\d\d?|\d\d?(?P<dot>[-/.])\d\d?(?P=dot)\d{4}"
    r"|\d{4} ?[年년] ?\d\d? ?[月월] ?\d\d? ?[日일]"
    rf"|\d\d?(?:st|nd|rd|th|er)?(?:\.? | of | de |-)(?:[^\W\d]{{3,12}}|[{THAI}]{{6,10}})\.?(?:,| de)?[- ]\d{{4}}"
    r"|\b[a-zA-Z]{3,9}\.? \d\d?(?:st|nd|rd|th)?,? \d{4})(?!\d)"
)
RECENT_YEAR = re.compile(rf"19\d\d|20\d\d|25(?<=[{THAI}] 25)\d\d")

Parts = dict[str, str]


def iso_date(value: object) -> str | None:
    """The date in a string, `date` or `datetime`. None if it is ambiguous, impossible or a placeholder."""
    if isinstance(value, date):
        value = value.isoformat()
    if not isinstance(value, str) or len(value := " ".join(value.replace("\0", " ").split())) > MAX_LENGTH:
        return None
    text = re.sub(WEEKDAY_OR_COMMENT, "", unicodedata.normalize("NFKC", value).lower())
    for spelling in SPELLINGS:
        if match := re.fullmatch(spelling, text, re.ASCII):
            try:
                return _format({name: part for name, part in match.groupdict().items() if part})
            except ValueError:
                return None
    return None


def find_dates(text: str) -> Iterator[tuple[int, str]]:
    """Each day since 1900 that a line of text names, after the offset at which it does."""
    if RECENT_YEAR.search(text):
        dates = ((found.start(), iso_date(found[0]) or "") for found in IN_TEXT.finditer(text))
        yield from ((start, day) for start, day in dates if len(day) >= len("2000-01-01"))


def without_dates(text: str) -> str:
    """The text with "|" in place of each date."""
    return IN_TEXT.sub("|", text) if RECENT_YEAR.search(text) else text


def _format(parts: Parts) -> str | None:
    year = int(parts["year"])
    if len(parts["year"]) == 2:
        year += 2000 if year < 50 else 1900
    elif year > 2400 and re.match(f"[{THAI}]", parts.get("month", "")):
        year -= BUDDHIST_ERA
    month, day = _month_and_day(parts)
    if not EARLIEST_YEAR <= year <= LATEST_YEAR or (year, month, day) in PLACEHOLDER_DAYS or (day and not month):
        return None
    calendar_day = date(year, month or 1, day or 1)
    if not day:
        return calendar_day.isoformat()[: 7 if month else 4]
    if "hour" not in parts:
        return calendar_day.isoformat()
    moment = datetime(year, month, day, _hour(parts), int(parts.get("minute", 0)), int(parts.get("second", 0)))
    if moment in EPOCHS:
        return None
    precision = "seconds" if "second" in parts else "minutes" if "minute" in parts else "hours"
    fraction = parts.get("fraction", "").replace(",", ".").rstrip("0").rstrip(".")
    return moment.isoformat(timespec=precision) + fraction + _offset(parts)


def _month_and_day(parts: Parts) -> tuple[int, int]:
    """Zero stands for a part that the source leaves out."""
    if "first" in parts:
        first, other = int(parts["first"]), int(parts["other"])
        # Dotted dates put the day first wherever they are used.
        if first > 12 or first == other or (parts["gap"] == "." and other <= 12):
            return other, first
        if other > 12:
            return first, other
        raise ValueError("either number may be the month")
    month, day = parts.get("month", "0"), int(parts.get("day", 0))
    if month.isdigit():
        return int(month), day
    if month not in MONTH_NUMBERS:
        raise ValueError("no month has this name")
    return MONTH_NUMBERS[month], day


def _hour(parts: Parts) -> int:
    hour = int(parts["hour"])
    if "half" in parts and hour <= 12:
        return hour % 12 + (12 if parts["half"] == "p" else 0)
    return hour


def _offset(parts: Parts) -> str:
    if "sign" not in parts:
        return ZONES.get(parts.get("zone", ""), "")
    hours, minutes = int(parts["zone_hour"]), int(parts.get("zone_minute", 0))
    if hours > 14 or minutes > 59:
        return ""
    return f"{parts['sign'] if hours or minutes else '+'}{hours:02}:{minutes:02}"
