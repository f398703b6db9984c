"""Files that hold other files."""


def is_finder_data(name: str) -> bool:
    """Whether macOS added the member to keep the attributes of a file or a folder."""
    last = name.rpartition("/")[2]
    return last.startswith("._") or last == ".DS_Store"
