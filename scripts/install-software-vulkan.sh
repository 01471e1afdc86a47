#!/usr/bin/env bash
# Installs lavapipe, a Vulkan driver that runs shaders on the CPU, and prints its manifest's path:
#
#     export VK_DRIVER_FILES="$(scripts/install-software-vulkan.sh)"
#
# That variable hides every other Vulkan driver, so leave it unset on a machine with a GPU.
# For Debian 12, whose own lavapipe silently ends loops after 65,535 steps. A newer one comes from
# conda-forge where micromamba is at hand, else from backports, which upgrades the system's Mesa.
set -euo pipefail

prefix="${XDG_CACHE_HOME:-$HOME/.cache}/semlat/lavapipe"
sudo=()
[[ $EUID -eq 0 ]] || sudo=(sudo)

apt_install() {
    "${sudo[@]}" apt-get update -qq
    "${sudo[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "$@"
}

if command -v micromamba >/dev/null; then
    manifest="$prefix/share/vulkan/icd.d/lvp_icd.$(uname -m).json"
    {
        dpkg -s libvulkan1 >/dev/null 2>&1 || apt_install libvulkan1
        [[ -f $manifest ]] || micromamba create -y -q -p "$prefix" -c conda-forge mesa-lavapipe=26.2.3
    } >&2
else
    manifest=/usr/share/vulkan/icd.d/lvp_icd.json
    apt_install -t bookworm-backports libvulkan1 mesa-vulkan-drivers >&2 || {
        echo "Install micromamba, or add bookworm-backports to apt's suites." >&2
        exit 1
    }
fi
ls "$manifest"
