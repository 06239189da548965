#!/usr/bin/env bash
# Gives a host of hosts.h its own files. Runs in its new namespaces.
set -euo pipefail

folder=$1
program=$2
hostname "$(basename "$folder")"
mkdir "$folder/disk" "$folder/services"
mount -t tmpfs disk "$folder/disk"

# From now on, changes to the folder stay on this host.
own() {
    local layer
    layer=$(mktemp -d -p "$folder/disk")
    mkdir -m 755 "$layer/upper" "$layer/work"
    mount -t overlay overlay -o "lowerdir=$1,upperdir=$layer/upper,workdir=$layer/work" "$1"
}

# The host's other users must be able to run the programs, which may have been built in a private folder.
open_way_to() {
    local parent
    parent=$(dirname "$1")
    [[ $parent == / ]] || open_way_to "$parent"
    [[ $(stat -c %A "$1") == *[xt] ]] || own "$1"
}

for each in /etc /opt /usr/local /var/lib /var/log /home; do own "$each"; done
for each in "$program" "$(ldd "$program" | awk '/libprotobuf/ { print $3; exit }')"; do
    open_way_to "$(dirname "$(realpath "$each")")"
done
rm /etc/hosts
cp "$folder/hosts" /etc/hosts
echo 'hosts: files' >/etc/nsswitch.conf
mkdir -p /etc/systemd/system /etc/profile.d
