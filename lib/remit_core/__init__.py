"""What the services share: contracts, ports, the two backends, settings and telemetry."""

import os

# gRPC reads these when it is first imported. Its fork handlers break subprocesses.
os.environ.setdefault("GRPC_ENABLE_FORK_SUPPORT", "0")
os.environ.setdefault("GRPC_VERBOSITY", "NONE")
