"""The least that makes an .xlsx file."""

import zipfile


def write_workbook(path, **sheets):
    """Each sheet is a list of rows, which are all stored as text."""

    def link(kind, name):
        return f'<Relationship Id="{name}" Type="x/{kind}" Target="{name}.xml"/>'

    def row(cells):
        return "<row>" + "".join(f'<c t="str"><v>{cell}</v></c>' for cell in cells) + "</row>"

    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("_rels/.rels", link("officeDocument", "book"))
        archive.writestr(
            "_rels/book.xml.rels", f"<a>{''.join(link('worksheet', name) for name in sheets)}</a>"
        )
        listed = "".join(f'<sheet name="{name}" id="{name}"/>' for name in sheets)
        archive.writestr("book.xml", f"<sheets>{listed}</sheets>")
        for name, rows in sheets.items():
            archive.writestr(f"{name}.xml", f"<sheetData>{''.join(map(row, rows))}</sheetData>")
    return path
