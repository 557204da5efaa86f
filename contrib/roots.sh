# shellcheck shell=bash
# Functions for the scripts that work in a Debian system of their own, which is kept in a folder and
# apart from the host's packages. They need Debian, and root or sudo.

# shellcheck source=contrib/setup.sh
. "$(dirname "${BASH_SOURCE[0]}")/setup.sh"

# Mounts are made only in the namespace of in_system, so none should be here. If one is, nothing is
# removed, since rm would follow a folder that is bound from the same file system.
remove_system() {
    local folder mounts
    folder=$(realpath -m "$1")
    mounts=$(findmnt --list --noheadings --output TARGET)
    if grep -F "$folder/" <<<"$mounts" >&2; then
        echo "Unmount the folders above, so that $1 can be removed." >&2
        return 1
    fi
    as_root rm -rf --one-file-system "$1"
}

# make_system FOLDER RELEASE [PACKAGE...]: installs the essential packages, apt and these packages
# in FOLDER, from the mirror that the host uses. FOLDER appears only once it is whole.
make_system() {
    local system=$1 release=$2 packages=${*:3} mirror
    need mmdebstrap
    # shellcheck disable=SC2016 # apt expands this itself.
    mirror=$(apt-get indextargets --format '$(REPO_URI)' 'Label: Debian' | sed -n 1p)
    say "Installing Debian $release in $system"
    mkdir -p "$(dirname "$system")"
    remove_system "$system.new"
    # apt's lists are kept, so that more can be installed at once.
    as_root unshare --mount --propagation private \
        mmdebstrap --quiet --variant=apt --skip=cleanup/apt/lists ${packages:+--include="$packages"} \
        "$release" "$system.new" ${mirror:+"$mirror"}
    # A minimal system has no such file, and so does not even know the name localhost.
    as_root cp /etc/hosts "$system.new/etc/"
    remove_system "$system"
    as_root mv "$system.new" "$system"
}

# The second half of in_system, which runs as root in the new namespace.
enter_system() {
    local system=$1 folder shared=(/proc /dev /sys)
    shift
    while [ "$1" != -- ]; do
        shared+=("$1")
        shift
    done
    shift
    mount --bind "$system" "$system"
    for folder in "${shared[@]}"; do
        mkdir -p "$system$folder"
        mount --rbind "$folder" "$system$folder"
    done
    # After a plain chroot, the kernel would refuse the command new mount and user namespaces. It
    # allows them once the system is also the root of this namespace.
    cd "$system" || return
    mount --move . /
    exec chroot . "$@"
}

# in_system FOLDER [SHARED-FOLDER...] -- COMMAND...: runs COMMAND as root in that system, which sees
# the host's /proc, /dev, /sys and each SHARED-FOLDER. The mounts end with the command.
in_system() {
    as_root unshare --mount --propagation private \
        bash -euc "$(declare -f enter_system); enter_system \"\$@\"" in_system "$@"
}

# A prefix for a command, which hides the host's variables from it.
# shellcheck disable=SC2034 # The scripts that source this file use it.
fresh_environment=(env -i HOME=/root PATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin
    ${http_proxy:+http_proxy="$http_proxy"} ${https_proxy:+https_proxy="$https_proxy"})
