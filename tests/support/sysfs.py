"""Fixture trees of /sys/bus/event_source/devices."""

FIRST, LAST = 0, 1
X86_FORMAT = {"event": "config:0-7", "umask": "config:8-15", "edge": "config:18", "ldlat": "config1:0-15"}


def pmu(name, number, cpus=None, formats=X86_FORMAT, **events):
    files = {"type": number, **({} if cpus is None else {"cpus": cpus})}
    files.update({f"format/{term}": bits for term, bits in formats.items()})
    files.update({f"events/{event}": terms for event, terms in events.items()})
    return {f"/sys/bus/event_source/devices/{name}/{path}": text for path, text in files.items()}


def arm(name, number, cpus):
    return pmu(name, number, cpus, {"event": "config:0-15"}, cpu_cycles="event=0x0011", inst_retired="event=0x0008")


AMD = pmu("cpu", 4, formats={"event": "config:0-7,32-35", "umask": "config:8-15"},
          **{"slots": "event=0x3c", "slots.scale": "2"})
ALDER_LAKE = {**pmu("cpu_core", 4, FIRST, both="event=0x3c", mem_loads="event=0xcd,umask=0x1,ldlat=3"),
              **pmu("cpu_atom", 10, LAST, both="event=0x3d")}
BIG_LITTLE = {**arm("armv8_cortex_a53", 8, FIRST), **arm("armv8_cortex_a72", 9, LAST)}
