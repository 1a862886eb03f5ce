"""What the numbers in results stand for."""

from enum import IntEnum

from remit_core.pb import events_pb2, model_pb2


class Status(IntEnum):
    """Of a turn."""

    UNFINISHED = events_pb2.STATUS_UNSPECIFIED
    DONE = events_pb2.STATUS_DONE
    FAILED = events_pb2.STATUS_FAILED
    ABORTED = events_pb2.STATUS_ABORTED
    WAITING = events_pb2.STATUS_WAITING


class Outcome(IntEnum):
    """Of a call."""

    UNFINISHED = model_pb2.OUTCOME_UNSPECIFIED
    OK = model_pb2.OUTCOME_OK
    FAILED = model_pb2.OUTCOME_FAILED
    REFUSED = model_pb2.OUTCOME_REFUSED
    UNKNOWN = model_pb2.OUTCOME_UNKNOWN
