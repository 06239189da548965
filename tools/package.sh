#!/usr/bin/env bash
# Packs the programs of a build folder, with every library but the C library, into an archive that runs anywhere.
set -euo pipefail

build=$(realpath "$1")
name=skep-$("$build/bin/skep" version | cut -d' ' -f2)-linux-$(uname -m)
stage=$build/package/$name
rm -rf "$stage"
mkdir -p "$stage"/{bin,lib,libexec,licenses}

for program in skep skepd; do
    install --strip "$build/bin/$program" "$stage/bin"
    # An RPATH, unlike a RUNPATH, is searched before LD_LIBRARY_PATH.
    patchelf --force-rpath --set-rpath "\$ORIGIN/../lib" "$stage/bin/$program"
done
install --strip "$SKEP_ENV/bin/etcd" "$stage/libexec"

ldd "$build"/bin/skep{,d} | awk '$2 == "=>" { print $1, $3 }' | sort -u | while read -r soname file; do
    [[ $file == "$SKEP_ENV"/* ]] || continue
    cp --dereference "$file" "$stage/lib/$soname"
done
python tools/licenses.py "$stage"

cp -r README.md docs examples include "$stage"
install -D -m 644 -t "$stage/lib/cmake/Skep" cmake/package/SkepConfig.cmake
tar -C "$build/package" -czf "$build/$name.tar.gz" --owner=0 --group=0 "$name"
echo "$build/$name.tar.gz"
