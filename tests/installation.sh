#!/usr/bin/env bash
# installation.sh BUILD: installs and packages a finished build, and uses both from outside the checkout.
set -Eeuo pipefail
trap 'echo "failed at line $LINENO: $BASH_COMMAND" >&2' ERR

tests=$(dirname "$(readlink -f "$0")")
build=$(readlink -f "$1")
scratch=$(readlink -f "$(mktemp -d)")
trap 'rm -rf "$scratch"' EXIT

# The loader's log shows which file was taken. With the GPUs hidden, the module must load and the driver refuse.
try_cuda_module() {
    local status=0
    CUDA_VISIBLE_DEVICES='' LD_DEBUG=libs "$1/bin/spinpass" energy hard_grain.cfg --backend cuda 2>loader.log || status=$?
    ((status == 1))
    module=$(sed -n 's/.*calling init: \(.*libspinpass_cuda.so\)$/\1/p' loader.log)
    [[ $(readlink -f "$module") == "$1"/* ]]
    [[ $(grep 'no usable GPU' loader.log) != *"cannot be loaded"* ]]
}

try_prefix() {
    cd "$(mktemp -d -p "$scratch")"
    [[ $(ldd "$1/bin/spinpass") == *"libspinpass.so.0 => $1/"* ]]
    "$1/bin/spinpass" new hard_grain
    cmp hard_grain.cfg "$1/share/spinpass/examples/hard_grain.cfg"
    "$1/bin/spinpass" run hard_grain.cfg --quiet --threads 1 >summary
    grep 'forward barrier *6.880' summary
    cmp "$tests/../LICENSE" "$1/share/doc/spinpass/LICENSE"
    cmp "$tests/../docs/images/path.png" "$1/share/doc/spinpass/images/path.png"
    grep -q '^\.SS export DIR' "$1/share/man/man1/spinpass.1"
    grep -qF '.B \-\-precision mixed|double' "$1/share/man/man1/spinpass.1"
    if [[ -e $build/libspinpass_cuda.so ]]; then
        try_cuda_module "$1"
    fi
    cmake -S "$tests/client" -B client -DCMAKE_PREFIX_PATH="$1" -DEXAMPLE="$build/tests/c_api_example.c"
    cmake --build client
    [[ $(OMP_NUM_THREADS=1 client/example hard_grain.cfg 2>progress) == "6.88e-20 J" ]]
}

cmake --install "$build" --prefix "$scratch/first"
mv "$scratch/first" "$scratch/moved prefix"
try_prefix "$scratch/moved prefix"

if ! hash dpkg-shlibdeps; then
    echo "The .deb was not tested, since dpkg-dev is not installed."
    exit 0
fi
cpack --config "$build/CPackConfig.cmake" -B "$scratch"
depends=$(dpkg-deb --field "$scratch"/*.deb Depends)
echo "Depends: $depends"
for library in libc6 libconfig libfftw3-double libfftw3-single libgomp libgsl libjansson libpng; do
    [[ $depends == *$library* ]]
done
[[ ! $depends =~ cuda|cufft|cublas|nvidia|spinpass ]]
dpkg-deb --extract "$scratch"/*.deb "$scratch/deb"
try_prefix "$scratch/deb/usr"
