from remit_core.pb.tools_pb2 import Caller


def served_conversation(caller: Caller) -> str:
    """A sub-agent's questions and changes to files belong to the conversation that it serves."""
    return caller.delegation.conversation or caller.conversation
