"""Files built as the programs that people use would save them."""

from io import BytesIO

from agent.tools.base import ToolContext
from agent.tools.read_file import read_file


def read(name, data, query=""):
    files = {name: data.encode() if isinstance(data, str) else data}
    return read_file.run({"filename": name, "query": query}, ToolContext(files=files))


def shown(name, data, query=""):
    return "\n".join(source.passage for source in read(name, data, query).sources)


def saved(document):
    buffer = BytesIO()
    document.save(buffer)
    return buffer.getvalue()


def workbook(**sheets):
    from openpyxl import Workbook

    book = Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    return book
