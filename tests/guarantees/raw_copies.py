"""Copies of a real source, rewritten in SQL, in the source's own format."""

import shutil

import duckdb


class RawCopy:
    """Holds each table of a folder as text, to change with `execute` and then `write`."""

    def __init__(self, folder):
        self.folder = folder
        self.files = {file.name.split(".")[0].lower(): file for file in folder.rglob("*.csv.gz")}
        self.db = duckdb.connect(config={"threads": 1})
        self.loaded = set()

    def load(self, *tables):
        for table in set(tables) - self.loaded:
            options = "all_varchar = true, header = true, quote = '\"', escape = '\"'"
            query = f"create table {table} as from read_csv(?, {options})"
            self.db.execute(query, [str(self.files[table])])
            self.loaded.add(table)

    def execute(self, sql, *parameters):
        return self.db.execute(sql, list(parameters))

    def write(self, folder, order="rowid"):
        for table, file in self.files.items():
            target = folder / file.relative_to(self.folder)
            target.parent.mkdir(parents=True, exist_ok=True)
            if table in self.loaded:
                query = f"copy (from {table} order by {order}) to ? (header)"
                self.db.execute(query, [str(target.with_suffix(""))])
            else:
                shutil.copyfile(file, target)
        return folder
