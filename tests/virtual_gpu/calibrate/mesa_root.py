"""Unpacks Mesa's drivers, and for arm64 piglit's programs and an emulator, from Debian, into a private folder."""

import fcntl
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

CACHE = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache")) / "tepui" / "calibration"
ROOT = CACHE / "arm64"
NATIVE_ROOT = CACHE / "amd64-mesa"
PIGLIT = ROOT / "usr/lib/aarch64-linux-gnu/piglit"
EMULATOR = CACHE / "amd64/usr/bin/qemu-aarch64"

BACKPORTS = "bookworm-backports"
SOURCE = (
    "deb [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] http://deb.debian.org/debian {} main\n"
)
# What bin/cross builds against: the libraries and headers of the project's own list.
PACKAGE_LIST = (Path(__file__).resolve().parents[3] / "bin/lib/packages.txt").read_text()
BUILD_PACKAGES = " ".join(re.findall(r"^build +(.*)", PACKAGE_LIST, re.MULTILINE)).split()
LIBRARIES = [name for name in BUILD_PACKAGES if name.endswith(("-dev", "-headers", "-protocols", "-api"))]
# By folder, whose name starts with the architecture.
PACKAGES = {
    "arm64": [
        "libegl-mesa0",
        "libegl1",
        "libgles2",
        "libgl1",
        "piglit",
        "glmark2-es2-drm",
        "libc6-dev",
        "mesa-vulkan-drivers",
    ],
    "arm64-build": LIBRARIES,
    "amd64": ["qemu-user"],
    "amd64-mesa": ["libegl-mesa0", "mesa-vulkan-drivers"],
}


def download(name: str, folder: Path) -> list[Path]:
    """Apt resolves the packages against an empty system, with lists of its own."""
    architecture = name.partition("-")[0]
    for part in "lists/partial", "archives/partial":
        (folder / part).mkdir(parents=True, exist_ok=True)
    (folder / "status").touch()
    (folder / "sources.list").write_text(SOURCE.format("bookworm") + SOURCE.format(BACKPORTS))
    settings = {
        "APT::Architecture": architecture,
        "APT::Architectures": architecture,
        "Acquire::Languages": "none",
        "Dir::Cache": folder,
        "Dir::Etc::SourceList": folder / "sources.list",
        "Dir::Etc::SourceParts": "-",
        "Dir::State::Lists": folder / "lists",
        "Dir::State::Status": folder / "status",
    }
    apt = ["apt-get", "-qq", *(f"-o{key}={value}" for key, value in settings.items())]
    fetch = ["install", "--download-only", "--no-install-recommends", "--target-release", BACKPORTS]
    subprocess.run([*apt, "update"], check=True)
    subprocess.run([*apt, *fetch, *PACKAGES[name]], check=True)
    return sorted((folder / "archives").glob("*.deb"))


def unpack(name: str) -> None:
    target, downloads = CACHE / name, CACHE / f"{name}-apt"
    done = target / ".unpacked"
    if done.exists():
        return
    print(f"unpacking {', '.join(PACKAGES[name])} into {target}", file=sys.stderr)
    for package in download(name, downloads):
        subprocess.run(["dpkg", "--extract", package, target], check=True)
    for link in [*target.glob("lib/**/*"), *target.glob("usr/lib/*-linux-gnu/*")]:
        if link.is_symlink() and (pointed := link.readlink()).is_absolute():
            link.unlink()
            link.symlink_to(target / pointed.relative_to("/"))
    shutil.rmtree(downloads)
    done.touch()


def prepare(*names: str) -> None:
    CACHE.mkdir(parents=True, exist_ok=True)
    with (CACHE / "lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        for name in names:
            unpack(name)


def cross_compile(*arguments: str | Path) -> None:
    """For sources that use only the C library."""
    target = ["--target=aarch64-linux-gnu", f"--sysroot={ROOT}", "-fuse-ld=lld", "-nostdlib", "-nostdinc++"]
    options = ["-std=c++20", "-O1", "-fno-exceptions", "-fPIC"]
    c_library = ROOT / "lib/aarch64-linux-gnu/libc.so.6"
    subprocess.run(["clang++", *target, *options, *arguments, c_library], check=True)


def compile_shim(source: Path, library: Path) -> None:
    if library.exists() and all(library.stat().st_mtime > file.stat().st_mtime for file in source.iterdir()):
        return
    cross_compile("-shared", source / "shim.cpp", "-o", library)


def compile_program(sources: list[Path], program: Path, *libraries: str) -> None:
    """Khronos's headers are the same for every machine. Generated ones lie beside the program."""
    inputs = [ROOT / "usr/lib/aarch64-linux-gnu" / name for name in ("crt1.o", *libraries)]
    headers: list[str | Path] = ["-idirafter", "/usr/include", "-I", program.parent]
    cross_compile(*headers, "-Wl,--allow-shlib-undefined", *sources, *inputs, "-o", program)


if __name__ == "__main__":
    prepare(*sys.argv[1:])
    print(CACHE)
