from datetime import date, datetime, timedelta, timezone
from email.utils import format_datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mediacrawl_extractors.text.dates import find_dates, iso_date

SPELLINGS = {
    "2004": ["2004", "D:2004", "2004年", "2004-00-00", " 2004\0"],
    "2004-03": ["2004-03", "March 2004", "2004年3月", "D:200403"],
    "2004-03-05": [
        "20040305", "March 5, 2004", "Friday, 5th March 2004", "2004年3月5日", "2004/03/05", "5.3.2004",
        "05-Mar-2004", "2004년 3월 5일", "２００４年３月５日", date(2004, 3, 5),
    ],
    "2004-03-09": ["Di, 09 Mrz 2004", "mar., 9 mars 2004", "martes, 9 de marzo de 2004", "Вт, 9 мар 2004"],
    "2004-03-05T14:30:09+01:00": ["Fri, 05 Mar 2004 14:30:09 +0100 CET"],
    "2004-03-25": ["25/03/2004", "3/25/2004"],
    "2004-03-05T14:30": ["2004-03-05T14:30", "Mar. 5, 2004 at 2:30 PM", "2004年3月5日14:30", "2004-03-05 14:30 IST"],
    "2004-03-05T14:30:09": ["2004:03:05 14:30:09", "D:20040305143009", "Fri Mar  5 14:30:09 2004"],
    "2004-03-05T14:30:09+00:00": ["2004-03-05T14:30:09.000Z", "D:20040305143009Z00'00'", "5 Mar 04 14:30:09 GMT"],
    "2004-03-05T14:30:09-05:00": ["D:20040305143009-05'00'", "Fri, 5 Mar 2004 14:30:09 -0500 (EST)"],
    None: [
        "01/02/2024", "2023-02-30", "2004-13", "0000", "0000:00:00 00:00:00", "1601-01-01", "1904-01-01T00:00",
        datetime(1970, 1, 1), "soon", "Room 2004", "", None, "1" * 10_000,
    ],
}  # fmt: skip


@pytest.mark.parametrize("expected", SPELLINGS)
def test_spellings(expected):
    assert {value: iso_date(value) for value in SPELLINGS[expected]} == dict.fromkeys(SPELLINGS[expected], expected)


@given(st.datetimes(datetime(1981, 1, 1), datetime(2100, 1, 1)), st.integers(-48, 56))
def test_a_moment_survives_each_standard_spelling(moment, quarter_hours):
    moment = moment.replace(microsecond=0, tzinfo=timezone(timedelta(minutes=15 * quarter_hours)))
    for value in (moment, format_datetime(moment), moment.strftime("D:%Y%m%d%H%M%S%z")):
        assert iso_date(value) == moment.isoformat()


@given(st.from_regex(r"[12][0-9]{3}[-0-9:/TZ+ .]{0,22}", fullmatch=True))
def test_a_result_reads_as_itself(text):
    result = iso_date(text)
    assert iso_date(result) == result


@pytest.mark.parametrize("date", ["5 marca 2021", "5. března 2021", "5 Mart 2021", "5 Μαρτίου 2021", "5 มีนาคม 2564"])
def test_a_date_is_found_in_a_line_of_many_languages(date):
    assert list(find_dates(f"| {date} |")) == [(2, "2021-03-05")]
