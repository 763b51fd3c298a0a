"""Records another program's calls through a loopback proxy. The Traces page reads the files that it writes.

The proxy's own modules are imported by the command that runs it, so that a page does not load them.
"""

from playground.recording.file import delete_recordings, recordings

__all__ = ["delete_recordings", "recordings"]
