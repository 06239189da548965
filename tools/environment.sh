# shellcheck shell=bash
# Creates the conda environment of environment.yml on first use, and puts it on PATH. Sourced by ./dev.

micromamba_release=2.3.3-0

# Prints the path of micromamba, mamba or conda, downloading the first if none is installed.
find_installer() {
    local name platform own=$SKEP_CACHE/micromamba-$micromamba_release/micromamba
    for name in micromamba mamba conda "$own"; do
        command -v "$name" && return
    done
    platform=linux-$(uname -m | sed 's/x86_64/64/')
    local url=https://github.com/mamba-org/micromamba-releases/releases/download/$micromamba_release/micromamba-$platform
    echo "dev: downloading micromamba $micromamba_release" >&2
    mkdir -p "$(dirname "$own")"
    local digest
    if curl -fsSL --connect-timeout 20 -o "$own.part" "$url" &&
        digest=$(curl -fsSL --connect-timeout 20 "$url.sha256") &&
        sha256sum --check --status <<<"${digest%% *}  $own.part"; then
        chmod +x "$own.part" && mv "$own.part" "$own" && echo "$own"
        return
    fi
    rm -f "$own.part"
    cat >&2 <<END
dev: could not download and verify $url
Install micromamba, mamba or conda, put it on PATH, and run this command again.
Or fetch that file on another machine, save it as $own and make it executable.
END
    return 1
}

create_environment() {
    local file=$1 prefix=$2 installer packages
    [[ ! -e $prefix/.complete ]] || return 0
    installer=$(find_installer) || return
    echo "dev: installing $file into $prefix" >&2
    mapfile -t packages < <(sed -n 's/^ *- *//p' "$file")
    rm -rf "$prefix"
    MAMBA_ROOT_PREFIX=${MAMBA_ROOT_PREFIX:-$SKEP_CACHE/mamba} "$installer" create --yes --quiet --prefix "$prefix" \
        --override-channels --channel conda-forge "${packages[@]}" >&2 && touch "$prefix/.complete"
}

# Prints the folder of the environment that a file describes, creating it on first use.
environment_of() {
    local file=$1 prefix
    prefix=$SKEP_CACHE/env-$(sha256sum "$file" | cut -c1-12)
    if [[ ! -e $prefix/.complete ]]; then
        mkdir -p "$SKEP_CACHE"
        (flock 9 && create_environment "$file" "$prefix") 9>"$prefix.lock" || return
    fi
    echo "$prefix"
}

use_environment() {
    local root=$1 prefix
    prefix=$(environment_of "$root/environment.yml")
    export SKEP_ENV=$prefix PATH=$prefix/bin:$PATH
    # These let checkouts in different folders share compiled objects, precompiled headers included.
    export CCACHE_DIR=$SKEP_CACHE/ccache CCACHE_BASEDIR=$root CCACHE_NOHASHDIR=1 CCACHE_DEPEND=1 CCACHE_PCH_EXTSUM=1
    export CCACHE_SLOPPINESS=pch_defines,time_macros,include_file_mtime,include_file_ctime
}
