"""Each scene on a GPU's model matches the CPU driver's picture. Usage: compare_test.py TEPUI_RUN GPU PROGRAM"""

import subprocess
import sys

launcher, gpu, program = sys.argv[1:]
for scene in "plain", "textured", "computed", "multisampled":
    picture = subprocess.run([launcher, program, scene], stdout=subprocess.PIPE, check=True).stdout
    assert len(set(picture)) > 100, f"{scene} is blank"
    subprocess.run([launcher, "--gpu", gpu, program, scene, "/dev/stdin"], input=picture, check=True)
