"""Short ways to ask a warehouse about one stay."""

from dataclasses import dataclass

from sepsismart import Store


def _rounded(frame):
    """A row of one column is its value."""
    rows = [tuple(round(v, 3) if isinstance(v, float) else v for v in row) for row in frame.rows()]
    return [row[0] for row in rows] if frame.width == 1 else rows


@dataclass
class Source:
    store: Store
    name: str
    id_offset: int = 0

    def id(self, stay):
        return str(stay + self.id_offset if self.id_offset else stay)

    def rows(self, table, stay, columns, where="true"):
        query = f"select {columns} from {table} where source = ? and stay_id = ? and {where}"
        return _rounded(self.store.sql(f"{query} order by all", [self.name, self.id(stay)]))

    def one(self, table, stay, columns, where="true"):
        (row,) = self.rows(table, stay, columns, where)
        return row

    def at(self, stay, hour, columns):
        return self.one("marts.features_hourly", stay, columns, f"hour = {hour}")

    def hours(self, stay, column):
        """The hours in which a feature is neither NULL nor 0, with its value."""
        return dict(self.rows("marts.features_hourly", stay, f"hour, {column}", f"{column} != 0"))

    def label(self, stay, columns, definition="sepsis3"):
        return self.one("marts.label_sepsis", stay, columns, f"definition = '{definition}'")

    def core(self, table, stay, columns, where="true"):
        """Rows of the stay's encounter. `icu_minute` is its ICU admission on their clock."""
        stays = "(select encounter_key, stay_id, start_minute as icu_minute from core.stays)"
        return self.rows(f"core.{table} join {stays} using (encounter_key)", stay, columns, where)
