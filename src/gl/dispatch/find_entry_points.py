"""Lists the functions of namespace api that the sources define: find_entry_points.py OUTPUT SOURCE...

The output keeps its time stamp unless the list changes, so that an ordinary edit regenerates nothing.
"""

import re
import sys
from pathlib import Path

DEFINITION = re.compile(r"^\w[\w *]* api::(\w+)\(", re.MULTILINE)


def main() -> None:
    output, *sources = map(Path, sys.argv[1:])
    names = sorted(name for source in sources for name in DEFINITION.findall(source.read_text()))
    text = "\n".join(names)
    if not output.exists() or output.read_text() != text:
        output.write_text(text)


if __name__ == "__main__":
    main()
