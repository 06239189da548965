"""Makes man pages of the programs' --help texts.

Usage: manual.py PROGRAM_FOLDER OUTPUT_FOLDER
"""

import re
import subprocess
import sys
from pathlib import Path

# A row of `skep --help`: the command, its purpose and an example, with at least two spaces before the last.
COMMAND_ROW = re.compile(r"^  (\w+) +(.+?) {2,}skep ", re.MULTILINE)


def output_of(*command: str | Path) -> str:
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


def verbatim(text: str) -> str:
    escaped = text.strip("\n").replace("\\", r"\e").replace("-", r"\-").replace("'", r"\(aq").replace("`", r"\(ga")
    return ".nf\n" + "".join(rf"\&{line}" + "\n" for line in escaped.expandtabs(4).splitlines()) + ".fi\n"


def page(name: str, purpose: str, help_text: str, version: str, see_also: list[str]) -> str:
    synopsis, _, rest = help_text.removeprefix("Usage: ").partition("\n")
    while rest.startswith((" ", "\t")):
        line, _, rest = rest.partition("\n")
        synopsis += "\n" + line.removeprefix(" " * len("Usage: "))
    description, _, example = rest.partition("Example:")
    sections = {"SYNOPSIS": synopsis, "DESCRIPTION": description, "EXAMPLE": example.removeprefix(" ")}
    return (
        f'.TH {name.upper()} 1 "" "{version}"\n.SH NAME\n{name} \\- {purpose}\n'
        + "".join(f".SH {title}\n{verbatim(text)}" for title, text in sections.items() if text.strip())
        + ".SH SEE ALSO\n"
        + ",\n".join(rf"\fB{other}\fR(1)" for other in see_also)
        + "\n"
    )


def main(programs: Path, output: Path) -> None:
    skep = programs / "skep"
    version = output_of(skep, "version").strip()
    overview = output_of(skep, "--help")
    commands = dict(COMMAND_ROW.findall(overview))
    pages = {f"skep-{name}": (purpose, output_of(skep, name, "--help"), ["skep"]) for name, purpose in commands.items()}
    pages["skepd"] = ("one of Skep's servers", output_of(programs / "skepd", "--help"), ["skep"])
    pages["skep"] = ("a replicated file system with a Hive warehouse", overview, list(pages))
    output.mkdir(parents=True, exist_ok=True)
    for name, (purpose, help_text, see_also) in pages.items():
        (output / f"{name}.1").write_text(page(name, purpose, help_text, version, see_also))


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]))
