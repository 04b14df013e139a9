"""Reads extensions.txt. As a program, it prints the manual's table of features and extensions.

Usage: offers.py EXTENSIONS_TXT > docs/vulkan-extensions.md
"""

import sys
from dataclasses import dataclass, field
from pathlib import Path

PREAMBLE = """\
# Vulkan features and extensions

A device offers a row if its driver has what the row needs: a `hal::Feature` of
[`features.def`](../include/tepui/features.def), or a `Trait` of
[`abilities.h`](../src/vulkan/abilities.h), which follows from limits and formats. A feature also needs what its
extension does. The page is generated:

```sh
python3 src/vulkan/offers.py src/vulkan/extensions.txt > docs/vulkan-extensions.md
```

| Version or extension | Needs | Features |
|---|---|---|"""


@dataclass
class Offer:
    """A version or an extension."""

    needs: list[str]
    features: dict[str, list[str]] = field(default_factory=dict)  # with what more each needs


def read_offers(path: Path) -> dict[str, Offer]:
    offers: dict[str, Offer] = {}
    for line in path.read_text().splitlines():
        if not line or line.startswith("#"):
            continue
        needs = [word[1:] for word in line.split() if word.startswith("+")]
        names = [word for word in line.split() if not word.startswith("+")]
        if not line.startswith(" "):
            offer = offers[names.pop(0)] = Offer(needs)
            needs = []
        offer.features.update(dict.fromkeys(names, needs))
    return offers


def manual_rows(name: str, offer: Offer) -> list[str]:
    by_needs: dict[tuple[str, ...], list[str]] = {(): []}
    for feature, needs in offer.features.items():
        by_needs.setdefault(tuple(needs), []).append(f"`{feature}`")
    return [
        f"| {'' if more else f'`{name}`'} | {', '.join(more or offer.needs)} | {', '.join(features)} |"
        for more, features in by_needs.items()
    ]


def main() -> None:
    print(PREAMBLE)
    for name, offer in read_offers(Path(sys.argv[1])).items():
        print("\n".join(manual_rows(name, offer)))


if __name__ == "__main__":
    main()
