import os
import subprocess
import sys

import pytest

from tests.needs import ROOT

FORKING = """
import os
from playground.core.message import new_id
if os.fork():
    os.wait()
print(new_id())
"""


@pytest.mark.skipif(not hasattr(os, "fork"), reason="this system does not fork")
def test_a_forked_process_makes_ids_of_its_own():
    ran = subprocess.run([sys.executable, "-c", FORKING], cwd=ROOT, capture_output=True, check=True)
    assert len(set(ran.stdout.split())) == 2
