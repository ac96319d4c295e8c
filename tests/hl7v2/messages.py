"""Messages about made-up patients, short enough to read in a test."""

from itertools import count

from sepsismart.synthetic.hl7_messages import segment, stamp
from serving.wards import NOON

NAME, STREET, BORN = "Zyzzyva", "Quillfeather", "19540317"
HEART_RATE, PER_MINUTE = "147842^MDC_ECG_HEART_RATE^MDC", "264864^MDC_DIM_BEAT_PER_MIN^MDC"
LACTATE = "2524-7^Lactate^LN"
_ids = count(1)


def message(kind, minute, *body, patient="p1", visit="v1", **place):
    """`minute` counts from noon. `place` has further fields of PV1."""
    header = f"MSH|^~\\&|app|hospital|||{stamp(NOON + minute)}||{kind}|m{next(_ids)}|P|2.6"
    person = f"PID|||{patient}||{NAME}^Ann||{BORN}|F|||1 {STREET} Lane^^Town"
    return "\r".join([header, person, segment("PV1", **{"f2": "I", "f19": visit} | place), *body])


def adt(event, minute, bed="MICU^^4", *body, **more):
    return message(f"ADT^{event}", minute, *body, f3=bed, **more)


def result(minute, value, status="F", *, drawn=0, order="o1", code=LACTATE, **more):
    request = segment("OBR", f3=order, f7=stamp(NOON + drawn))
    measured = segment("OBX", f2="NM", f3=code, f5=value, f6="mmol/L", f11=status)
    return message("ORU^R01", minute, request, measured, **more)


def reading(minute, value, status="R", flag="", **more):
    measured = segment("OBX", f2="NM", f3=HEART_RATE, f5=value, f6=PER_MINUTE, f8=flag, f11=status)
    return message("ORU^R01", minute, segment("OBR", f7=stamp(NOON + minute)), measured, **more)
