#!/bin/sh
# Becomes the binary that npm installed for this platform, so that signals and the terminal are its own.
# `elbow init` gives hooks the path of that binary, and they never come through here.
case $(uname -sm) in
'Linux x86_64') platforms=linux-x64 ;;
'Linux aarch64') platforms=linux-arm64 ;;
# With Rosetta, the Node that installed it need not be for the same processor as this shell.
'Darwin x86_64') platforms='darwin-x64 darwin-arm64' ;;
'Darwin arm64') platforms='darwin-arm64 darwin-x64' ;;
*)
    echo "elbow: there is no binary for $(uname -sm). Build one with: cargo install --locked elbowroom" >&2
    exit 127
    ;;
esac

# A dependency is in the nearest node_modules, as for Node itself.
folder=$(readlink -f "$0")
while [ "$folder" != "${folder%/*}" ]; do
    folder=${folder%/*}
    for platform in $platforms; do
        binary=$folder/node_modules/elbowroom-$platform/elbow
        [ ! -x "$binary" ] || exec "$binary" "$@"
    done
done
echo "elbow: the package elbowroom-${platforms%% *} is missing. Install elbowroom again, with its optional dependencies." >&2
exit 127
