"""Lists the public names that have no comment in a folder of Doxygen's XML, and fails if any."""
import sys
from collections.abc import Iterator
from pathlib import Path
from xml.etree.ElementTree import Element, parse


def is_public(element: Element) -> bool:
    return element.get("prot") != "private" and element.get("kind") not in ("dir", "page")


def is_documented(element: Element) -> bool:
    parts = element.findall("briefdescription") + element.findall("detaileddescription")
    return any(text.strip() for part in parts for text in part.itertext())


def public_names(folder: Path) -> Iterator[tuple[str, Element, Element]]:
    """Each name, its element, and the element that says where it is."""
    for entry in parse(folder / "index.xml").findall("compound"):
        for scope in filter(is_public, parse(folder / f"{entry.get('refid')}.xml").getroot()):
            name = scope.findtext("compoundname", "")
            if name == "std" or name.endswith(".dox"):  # Doxygen lists these too.
                continue
            yield name, scope, scope
            prefix = "" if scope.get("kind") == "file" else f"{name}::"
            for member in filter(is_public, scope.iter("memberdef")):
                name = prefix + member.findtext("name", "")
                yield name, member, member
                for value in member.findall("enumvalue"):
                    yield f"{name}::{value.findtext('name')}", value, member


def main() -> int:
    status = 0
    for name, element, owner in public_names(Path(sys.argv[1])):
        if not is_documented(element):
            place = next(owner.iterfind("location"))
            print(f"{place.get('file')}:{place.get('line', 1)}: {name} is not documented",
                  file=sys.stderr)
            status = 1
    return status


if __name__ == "__main__":
    sys.exit(main())
