"""A clock that tests move, and a folder that they chart into."""

import csv

NOON = 29_453_040  # 2025-12-31 12:00 UTC, in minutes since 1970


class Clock:
    minute = NOON

    def __call__(self):
        return self.minute


class Files:
    def __init__(self, folder):
        self.folder, self.written = folder, 0
        folder.mkdir(parents=True, exist_ok=True)

    def add(self, table, *rows):
        """Writes a new file, whose name sorts after the earlier ones."""
        self.written += 1
        path = self.folder / f"{table}-{self.written:04}.csv"
        with path.open("w", newline="", encoding="utf-8") as file:
            writer = csv.DictWriter(file, list(dict.fromkeys(name for row in rows for name in row)))
            writer.writeheader()
            writer.writerows(rows)
        return path

    def admit(self, name, minute, **details):
        self.add("encounters", {"encounter_id": name, "patient_id": name})
        self.add(
            "stays", {"stay_id": name, "encounter_id": name, "start_minute": minute, **details}
        )

    def chart(self, name, minute, **values):
        self.add("observations", *(observed(name, minute, *item) for item in values.items()))


def observed(name, minute, code, value, **more):
    return {"encounter_id": name, "event_minute": minute, "code": code, "value": value, **more}
