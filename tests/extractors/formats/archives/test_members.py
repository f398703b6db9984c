import io
import tarfile
import zipfile

from tests.extractors.zipped_files import records_of

NAME = "Годовой отчёт за прошлый год.txt"


def test_a_tar_gives_its_files_under_their_names_and_no_finder_data():
    with tarfile.open(None, "w", content := io.BytesIO(), format=tarfile.GNU_FORMAT, encoding="cp1251") as archive:
        for name in (f"._{NAME}", NAME, "old/.DS_Store"):
            archive.addfile(tarfile.TarInfo(name))
    assert [each.source for each in records_of(content.getvalue(), "a.tar")[1:]] == [f"a.tar!/{NAME}"]


def test_the_links_and_folders_of_a_zip_are_no_files():
    link = zipfile.ZipInfo("latest.pdf")
    link.external_attr = 0o120777 << 16
    with zipfile.ZipFile(content := io.BytesIO(), "w") as archive:
        for name in (link, "old\\", "old/__MACOSX/._a.pdf", "a.txt"):
            archive.writestr(name, "Text")
    assert [each.source for each in records_of(content.getvalue(), "a.zip")[1:]] == ["a.zip!/a.txt"]
