"""Counts of bytes, for people."""

KB, MB, GB, TB = 10**3, 10**6, 10**9, 10**12


def format_size(size: float) -> str:
    for unit, name in ((TB, "TB"), (GB, "GB"), (MB, "MB"), (KB, "kB")):
        if size >= unit:
            return f"{size / unit:.1f}".removesuffix(".0") + f" {name}"
    return f"{size:.0f} B"
