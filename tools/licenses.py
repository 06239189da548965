"""Copies the licences of what is in a package's lib/ and libexec/ into its licenses/.

Usage: licenses.py PACKAGE_FOLDER
"""

import json
import os
import shutil
import sys
from pathlib import Path


def main() -> None:
    package = Path(sys.argv[1])
    shipped = {f"lib/{file.name}" for file in (package / "lib").iterdir()}
    shipped |= {str(file.relative_to(package)) for file in package.glob("lib/mariadb/plugin/*")}
    shipped |= {f"bin/{file.name}" for file in (package / "libexec").iterdir()}
    index = []
    for file in sorted(Path(os.environ["SKEP_ENV"], "conda-meta").glob("*.json")):
        record = json.loads(file.read_text())
        if shipped.isdisjoint(record["files"]):
            continue
        index.append(f"{record['name']} {record['version']}: {record['license']}\n")
        texts = Path(record["extracted_package_dir"], "info/licenses")
        if texts.is_dir():
            shutil.copytree(texts, package / "licenses" / record["name"])
    (package / "licenses/INDEX").write_text("".join(index))


if __name__ == "__main__":
    main()
