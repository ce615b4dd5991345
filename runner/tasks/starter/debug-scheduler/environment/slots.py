"""Finds the times at which everyone is free.

Each line of standard input is a JSON request:

    {"day": [OPENS, CLOSES], "minutes": LENGTH, "busy": {PERSON: [[START, END], ...], ...}}

Times are H:MM or HH:MM, from 0:00 to 24:00. LENGTH is at least 1. A meeting takes up the time from START
up to, but not including, END, so one that ends when it starts takes up none. Meetings come in any order,
may overlap, and may lie partly or wholly outside the day.

For each request, one line of JSON is printed: the list, in order, of every stretch [START, END] of the day
in which nobody is busy, which cannot be extended, and which lasts at least LENGTH minutes. Times are
printed as HH:MM, and the midnight that ends a day as 24:00.
"""

import json
import sys


def minutes(time):
    hours, rest = time.split(":")
    return int(hours) * 60 + int(rest)


def clock(total):
    return f"{total // 60 % 24:02}:{total % 60:02}"


def free(day, length, busy):
    cursor, closes = map(minutes, day)
    gaps = []
    for meeting in sorted(busy):
        start, end = map(minutes, meeting)
        gaps.append((cursor, start))
        cursor = end
    gaps.append((cursor, closes))
    return [[clock(start), clock(end)] for start, end in gaps if end - start > length]


for line in sys.stdin:
    request = json.loads(line)
    busy = [meeting for meetings in request["busy"].values() for meeting in meetings]
    print(json.dumps(free(request["day"], request["minutes"], busy)))
