"""Makes small real PDFs for tests."""

import io

import pytest


def pdf(*pages, password=""):
    """One page for each text. An empty text makes a page with only a picture, as a scanner does."""
    pypdf = pytest.importorskip("pypdf")
    from pypdf.generic import DecodedStreamObject, DictionaryObject, NameObject

    def named(**entries):
        return DictionaryObject({NameObject(f"/{key}"): value for key, value in entries.items()})

    font = named(Type=NameObject("/Font"), Subtype=NameObject("/Type1"), BaseFont=NameObject("/Helvetica"))
    writer = pypdf.PdfWriter()
    for text in pages:
        page = writer.add_blank_page(595, 842)
        page[NameObject("/Resources")] = named(Font=named(F1=font))
        lines = " ".join(f"({line}) Tj T*" for line in text.splitlines())
        picture = "q 595 0 0 842 0 0 cm BI /W 1 /H 1 /CS /G /BPC 8 ID x EI Q"
        content = DecodedStreamObject()
        content.set_data((f"BT /F1 12 Tf 14 TL 50 780 Td {lines} ET" if text else picture).encode())
        page.replace_contents(content)
    if password:
        writer.encrypt(password, algorithm="RC4-128")
    data = io.BytesIO()
    writer.write(data)
    return data.getvalue()
