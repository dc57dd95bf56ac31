"""Checks that every relative link of some Markdown pages leads to a file, and to a heading if it names one.

Usage: links.py PAGE...
"""

import re
import sys
from pathlib import Path


def prose(page):
    return re.sub(r"^```.*?^```", "", page.read_text(), flags=re.MULTILINE | re.DOTALL)


def anchors(page):
    """As GitHub derives them."""
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def resolves(page, link):
    name, _, anchor = link.partition("#")
    target = page.parent / name if name else page
    return target.exists() and (not anchor or anchor in anchors(target))


pages = map(Path, sys.argv[1:])
links = [(page, link) for page in pages for link in re.findall(r"\]\(([^):]+)\)", prose(page))]
broken = [(page, link) for page, link in links if not resolves(page, link)]
for page, link in broken:
    print(f"{page}: {link} leads nowhere")
print(f"Links: {len(links) - len(broken)} passed, {len(broken)} failed")
sys.exit(bool(broken) or not links)
