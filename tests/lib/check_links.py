"""check_links.py PAGE...: prints each link that leads to no file or heading, and then exits 1."""
import pathlib
import re
import sys


def prose(page: pathlib.Path) -> str:
    return re.sub(r"^```.*?^```", "", page.read_text(), flags=re.S | re.M)


def anchors(page: pathlib.Path) -> set[str]:
    headings = re.findall(r"^#+ (.*)", prose(page), flags=re.M)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


def is_sound(page: pathlib.Path, link: str) -> bool:
    path, _, anchor = link.partition("#")
    target = page.parent / path if path else page
    return target.exists() and (not anchor or anchor in anchors(target))


broken = [f"{page} links to {link}" for page in map(pathlib.Path, sys.argv[1:])
          for link in re.findall(r"\]\((?!https?:)([^)]+)\)", prose(page)) if not is_sound(page, link)]
sys.exit("\n".join(broken) or None)
