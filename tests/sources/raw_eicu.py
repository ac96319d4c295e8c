from sources.raw_files import DAY, Database

NURSE_LABELS = {
    "heart_rate": ("Heart Rate", "Heart Rate"),
    "map": ("Non-Invasive BP", "Non-Invasive BP Mean"),
    "celsius": ("Temperature", "Temperature (C)"),
    "fahrenheit": ("Temperature", "Temperature (F)"),
    "eye": ("Glasgow coma score", "Eyes"),
    "motor": ("Glasgow coma score", "Motor"),
    "verbal": ("Best Verbal Response", "Value"),
    "gcs": ("Glasgow coma score", "GCS Total"),
    "oxygen_flow": ("O2 L/%", "O2 L/%"),
}
RESPIRATORY_LABELS = {"fio2": "FiO2", "peep": "PEEP", "device": "O2 Device"}
LAB_NAMES = {"pao2": "paO2", "platelets": "platelets x 1000", "crp": "CRP"}
FLOWSHEET = "flowsheet|Flowsheet Cell Labels|I&O|"


class Eicu(Database):
    source = "eicu"
    tube = "Trached or intubated"
    sterile = "no growth"

    def stay(self, stay, *, end=2 * DAY, admit=-60, discharge=3 * DAY, after=None, **facts):
        self.add(
            "patient",
            patientunitstayid=stay,
            patienthealthsystemstayid=after or stay,
            uniquepid=after or stay,
            hospitalid=facts.get("hospital", 1),
            gender="Female",
            age="> 89" if facts.get("very_old") else 60,
            admissionweight=80,
            admissionheight=facts.get("height"),
            hospitaladmitoffset=admit,
            hospitaldischargeoffset=discharge,
            hospitaldischargeyear=2015,
            hospitaldischargestatus="Expired" if facts.get("died") else "Alive",
            unitdischargeoffset=end,
            unitdischargestatus=facts.get("unit_status", "Alive"),
            unitadmitsource="Emergency Department",
        )

    def of(self, stay, table, **cells):
        self.add(table, patientunitstayid=stay, **cells)

    def chart(self, stay, minute, item, value, entered=None):
        entered = minute if entered is None else entered
        if item in RESPIRATORY_LABELS:
            cells = {"offset": minute, "entryoffset": entered, "value": value}
            cells["valuelabel"] = RESPIRATORY_LABELS[item]
            self.of(stay, "respiratoryCharting", **{f"respchart{k}": v for k, v in cells.items()})
        else:
            cells = {"offset": minute, "entryoffset": entered, "value": value}
            cells["celltypevallabel"], cells["celltypevalname"] = NURSE_LABELS[item]
            self.of(stay, "nurseCharting", **{f"nursingchart{k}": v for k, v in cells.items()})

    def lab(self, stay, minute, item, value, entered=None, unit=None, **cells):
        row = {
            "labresultoffset": minute,
            "labresultrevisedoffset": minute if entered is None else entered,
            "labname": LAB_NAMES.get(item, item),
            "labresult": None if isinstance(value, str) else value,
            "labresulttext": value,
            "labmeasurenameinterface": unit,
        }
        self.of(stay, "lab", **row | cells)

    def flowsheet(self, stay, minute, cell, volume, entered=None, **totals):
        self.of(
            stay,
            "intakeOutput",
            intakeoutputoffset=minute,
            intakeoutputentryoffset=minute if entered is None else entered,
            cellpath=FLOWSHEET + cell,
            celllabel=cell.split("|")[-1],
            cellvaluenumeric=volume,
            **totals,
        )

    def urine(self, stay, minute, volume, entered=None):
        self.flowsheet(stay, minute, "Output (ml)|Urine", volume, entered)

    def infusion(self, stay, minute, drug, rate, unit):
        name = f"{drug.capitalize()} ({unit})"
        self.of(stay, "infusiondrug", infusionoffset=minute, drugname=name, drugrate=rate)

    def order(self, stay, minute, drug, route="IV", **cells):
        row = {
            "drugorderoffset": minute,
            "drugstartoffset": minute,
            "drugstopoffset": minute + 600,
            "drugordercancelled": "No",
            "drugname": drug,
            "routeadmin": route,
        }
        self.of(stay, "medication", **row | cells)

    def culture(self, stay, minute, organism=None):
        self.of(
            stay,
            "microLab",
            culturetakenoffset=minute,
            culturesite="Blood, Venipuncture",
            organism=organism or self.sterile,
        )
