"""Checks that llvm-mc decodes the shaders of a run as the model does.

Usage: decoder_test.py LLVM_MC PROGRAM [ARGUMENT...], where the program runs on the model.
"""

import os
import re
import subprocess
import sys


def main():
    llvm_mc, *program = sys.argv[1:]
    run = subprocess.run(
        program, env=os.environ | {"TEPUI_DEBUG": "code"}, stderr=subprocess.PIPE, text=True, check=False
    )
    ours = dict(re.findall(r"decoded: ((?:0x\w\w )+)# (\w+)", run.stderr))
    options = ["--disassemble", "-triple=amdgcn", "-mcpu=gfx1030", "-mattr=+wavefrontsize64"]
    listing = subprocess.run(
        [llvm_mc, *options], input="\n".join(ours), capture_output=True, text=True, check=True
    )
    theirs = re.findall(r"^\s*([a-z]\w+?)(?:_e32|_e64|_sdwa|_dpp)?\b", listing.stdout, re.MULTILINE)
    if not ours or listing.stderr or len(ours) != len(theirs):
        sys.exit(
            f"the model has {len(ours)} instructions, and llvm-mc {len(theirs)}\n{listing.stderr[:2000]}"
        )
    for (code, name), other in zip(ours.items(), theirs, strict=True):
        if name != other:
            sys.exit(f"{code}is {name} to the model, and {other} to llvm-mc")
    print(f"{len(ours)} distinct instructions of {len(set(theirs))} opcodes agree")


if __name__ == "__main__":
    main()
