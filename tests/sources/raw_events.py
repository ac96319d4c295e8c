import csv
from collections import defaultdict

from sources.raw_files import DAY

CODES = {"eye": "gcs_eye", "motor": "gcs_motor", "verbal": "gcs_verbal", "device": "oxygen_device"}


class Events:
    """A hospital's own files, with the methods of the other databases."""

    source = "events"

    def __init__(self):
        self.rows = defaultdict(list)

    def of(self, stay, table, **cells):
        self.rows[table].append({"encounter_id": int(stay)} | cells)

    def stay(self, stay, *, end=2 * DAY, discharge=3 * DAY, **cells):
        self.of(
            stay, "encounters", patient_id=int(stay), admit_minute=-60, discharge_minute=discharge
        )
        row = {"stay_id": int(stay), "start_minute": 0, "end_minute": end}
        self.of(stay, "stays", **row | {"age_years": 60, "sex": "F"} | cells)

    def chart(self, stay, minute, item, value, entered=None):
        known = minute if entered is None else entered
        code = CODES.get(item, item)
        self.of(
            stay, "observations", event_minute=minute, known_minute=known, code=code, value=value
        )

    lab = chart

    def urine(self, stay, minute, volume, entered=None):
        self.chart(stay, minute, "urine_output", volume, entered)

    def give(self, stay, minute, name, end=None, **cells):
        self.of(stay, "intervals", start_minute=minute, end_minute=end, name=name, **cells)

    def infusion(self, stay, minute, drug, rate, unit):
        self.give(stay, minute, drug, minute, rate=rate, rate_unit=unit, weight_kg=80)

    def order(self, stay, minute, drug, route="IV"):
        self.give(stay, minute, drug, minute + 600, route=route, is_order=True)

    def culture(self, stay, minute):
        self.chart(stay, minute, "blood_culture", 1)

    def write(self, folder):
        folder.mkdir(parents=True)
        for table, rows in self.rows.items():
            with (folder / f"{table}.csv").open("w", newline="") as file:
                writer = csv.DictWriter(file, dict.fromkeys(name for row in rows for name in row))
                writer.writeheader()
                writer.writerows(rows)
        return folder
