"""Maintenance mode, for the commands that mention it in passing."""

from remit.client import Remit
from remit_core.contracts import Host
from remit_core.pb.host_pb2 import GetHostStatusRequest, HostStatus


async def host_status(remit: Remit) -> HostStatus:
    return (await remit.call(lambda api: api[Host].get_host_status(GetHostStatusRequest()))).status
