import json
import subprocess
import sys


def test_the_thresholds_import_nothing_heavy():
    code = "import json, sys, retouchlab_analysis.screening.thresholds; print(json.dumps(list(sys.modules)))"
    modules = json.loads(subprocess.run([sys.executable, "-c", code], capture_output=True, check=True).stdout)
    assert not {"numpy", "pandas"} & set(modules)
