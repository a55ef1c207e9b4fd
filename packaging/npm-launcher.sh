#!/bin/sh
# Becomes the binary that npm installed for this platform, so that signals and the terminal are its own.
# `elbow init` gives hooks the path of that binary, and they never come through here.
case $(uname -sm) in
'Linux x86_64') package=elbowroom-linux-x64 ;;
'Linux aarch64') package=elbowroom-linux-arm64 ;;
'Darwin x86_64') package=elbowroom-darwin-x64 ;;
'Darwin arm64') package=elbowroom-darwin-arm64 ;;
*)
    echo "elbow: there is no binary for $(uname -sm). Build one with: cargo install --locked elbowroom" >&2
    exit 127
    ;;
esac

# A dependency is in the nearest node_modules, as for Node itself.
folder=$(readlink -f "$0")
while [ "$folder" != "${folder%/*}" ]; do
    folder=${folder%/*}
    if [ -x "$folder/node_modules/$package/elbow" ]; then
        exec "$folder/node_modules/$package/elbow" "$@"
    fi
done
echo "elbow: the package $package is missing. Install elbowroom again, with its optional dependencies." >&2
exit 127
