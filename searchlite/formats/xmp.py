"""XMP, in a photo or beside it, as plain values."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

_RDF = "{http://www.w3.org/1999/02/22-rdf-syntax-ns#}"
_PREFIXES = {
    "http://purl.org/dc/elements/1.1": "dc",
    "http://ns.adobe.com/xap/1.0": "xmp",
    "http://ns.adobe.com/exif/1.0": "exif",
    "http://ns.adobe.com/tiff/1.0": "tiff",
    "http://ns.adobe.com/photoshop/1.0": "photoshop",
    "http://ns.adobe.com/lightroom/1.0": "lr",
    "http://iptc.org/std/Iptc4xmpCore/1.0/xmlns": "iptc",
    "http://iptc.org/std/Iptc4xmpExt/2008-02-29": "iptc",
    "http://www.digikam.org/ns/1.0": "digiKam",
    "http://ns.acdsee.com/iptc/1.0": "acdsee",
    "http://ns.acdsee.com/regions": "region",
    "http://www.metadataworkinggroup.com/schemas/regions": "region",
    "http://ns.microsoft.com/photo/1.0": "microsoft",
    "http://ns.microsoft.com/photo/1.2": "microsoft",
    "http://ns.microsoft.com/photo/1.2/t/Region#": "microsoft",
}
# A face's name lies deep inside these. What other structures hold is about other documents.
_REGION_LISTS = ("region:Regions", "microsoft:RegionInfo")

Properties = dict[str, list[str]]


def packet_in(data: bytes) -> bytes:
    """XMP is made to be found like this in a format that a program does not know."""
    start = data.find(b"<x:xmpmeta")
    end = data.find(closing := b"</x:xmpmeta>", start) if start >= 0 else -1
    return data[start : end + len(closing)] if end > 0 else b""


def properties(packet: bytes) -> Properties:
    """By names such as dc:title, whether written as attributes, plain values or lists.

    "faces" has the names of regions, and "lists" the properties that are no plain values.
    """
    found: Properties = defaultdict(list)
    if not packet or b"<!ENTITY" in packet.replace(b"\0", b""):
        return found
    # UTF-16 ends in a zero that belongs to it.
    trimmed = packet if packet.startswith(b"\xff\xfe") else packet.strip(b"\0 \t\r\n")
    with suppress(ElementTree.ParseError, ValueError, LookupError):
        for graph in ElementTree.fromstring(trimmed).iter(f"{_RDF}RDF"):
            for description in graph:
                for name, value in _fields(description):
                    found[name].append(value)
                for child in filter(len, description):
                    found["lists"].append(name := _name(child.tag))
                    found["faces"] += _faces(child) if name in _REGION_LISTS else ()
    return found


def _fields(element: Element) -> Iterator[tuple[str, str]]:
    yield from ((_name(key), value) for key, value in element.attrib.items())
    for child in element:
        items = child.findall(f"*/{_RDF}li") or [child]
        yield from ((_name(child.tag), item.text) for item in items if item.text)


def _faces(regions: Element) -> Iterator[str]:
    for element in regions.iter():
        fields = dict(_fields(element))
        name = fields.get("region:Name") or fields.get("microsoft:PersonDisplayName")
        if name and fields.get("region:Type") not in ("Focus", "BarCode"):
            yield name


def _name(tag: str) -> str:
    space, _, local = tag.removeprefix("{").rpartition("}")
    return f"{_PREFIXES.get(space.rstrip('/'), '')}:{local}"
