"""The public contracts over gRPC."""

from remit_core import binding, grpc_transport
from remit_core.ports import Bus


def server(bus: Bus, token: str) -> grpc_transport.Server:
    public = grpc_transport.Server(token)
    for contract in binding.PUBLIC:
        for method, handle in binding.handlers(contract, bus.client(contract)).items():
            public.add(method, handle)
    return public
