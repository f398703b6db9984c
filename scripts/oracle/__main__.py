"""Compares the records of a folder's files with what independent programs show, and ranks the differences.

python -m scripts.oracle FOLDER [FAMILY ...]

A third of the files, chosen by their hash, is held out. Mend what the rest shows, then measure with --held-out.
"""

import argparse
from collections import Counter, defaultdict
from pathlib import Path

from scripts.oracle.cache import cached, hash_of
from scripts.oracle.comparison import Difference, differences
from scripts.oracle.families import Family, families
from scripts.oracle.records import records_of


def is_held_out(path: Path) -> bool:
    return int(hash_of(path), 16) % 3 == 0


def compare(name: str, family: Family, paths: list[Path], options: argparse.Namespace) -> dict[Path, list[Difference]]:
    """For each file that the oracle opens and whose record is `ok`."""
    given = cached(options.cache / f"{name}-{family.version}", paths, family.run)
    compared, others = {}, Counter[str]()
    for path, shown, record in zip(paths, given, records_of(paths, options.revision, options.cache), strict=True):
        if shown is None or record is None or record["status"] != "ok":
            others["not opened by the oracle" if shown is None else record["status"] if record else "no record"] += 1
        else:
            compared[path] = differences(family.shown(shown, record), family.told(record))
    print(f"{name}: {sum(map(bool, compared.values()))} of {len(compared)} ok records differ", dict(others) or "")
    return compared


def report(compared: dict[Path, list[Difference]], options: argparse.Namespace) -> None:
    groups: defaultdict[str, dict[str, list[Difference]]] = defaultdict(dict)
    for path, found in compared.items():
        for difference in found:
            if options.cause in difference.cause:
                keys = difference.cause, str(path.relative_to(options.folder))
                group, member = keys[::-1] if options.by_file else keys
                groups[group].setdefault(member, []).append(difference)
    for group, members in sorted(groups.items(), key=lambda it: -len(it[1]))[: options.top]:
        words = sum(len(difference.words) for found in members.values() for difference in found)
        show(f"{len(members):5} {'causes' if options.by_file else 'files'} {words:7} words  {group}")
        for member, found in list(members.items())[: options.examples]:
            show(f"        {member} ({len(found)}): {max(found, key=lambda it: len(it.words)).example}")


def census(name: str, family: Family, paths: list[Path], options: argparse.Namespace) -> None:
    files: defaultdict[str, list[Path]] = defaultdict(list)
    for path in paths:
        for feature in set(family.census(path)):
            files[feature].append(path)
    print(f"{name}: passed over in {len(paths)} files")
    for feature, found in sorted(files.items(), key=lambda it: (-len(it[1]), it[0]))[: options.top]:
        show(f"{len(found):5} files  {feature}  ({found[0].relative_to(options.folder)})")


def show(line: str) -> None:
    print("".join(filter(str.isprintable, line)))


def main() -> None:
    known = families()
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=lambda name: Path(name).resolve())
    parser.add_argument("families", nargs="*", help=f"only these, of: {', '.join(known)}")
    parser.add_argument("--held-out", action="store_true", help="the held-out third instead of the rest")
    parser.add_argument("--all", action="store_true", help="all the files, for a folder that is held out whole")
    parser.add_argument("--revision", help="measure this git revision instead of the working tree")
    parser.add_argument("--census", action="store_true", help="list what the files hold and our readers pass over")
    parser.add_argument("--by-file", action="store_true", help="group the differences by file instead of by cause")
    parser.add_argument("--cause", default="", help="only the differences whose cause holds this text")
    parser.add_argument("--match", default="", help="only the files whose path holds this text")
    parser.add_argument("--top", type=int, default=40, help="how many groups to list (default: 40)")
    parser.add_argument("--examples", type=int, default=2, help="for each group (default: 2)")
    parser.add_argument("--cache", type=Path, default=Path.home() / ".cache" / "mediacrawl-oracle")
    options = parser.parse_args()
    if unknown := set(options.families) - set(known):
        parser.error(f"no such family: {', '.join(unknown)}")
    files = sorted(path for path in options.folder.rglob("*") if path.is_file() and options.match in str(path))
    for name in options.families or known:
        family = known[name]
        distinct = {hash_of(path): path for path in files if path.suffix.lower() in family.suffixes}
        paths = [path for path in distinct.values() if options.all or is_held_out(path) == options.held_out]
        if paths and options.census:
            census(name, family, paths, options)
        elif paths:
            report(compare(name, family, paths, options), options)


if __name__ == "__main__":
    main()
