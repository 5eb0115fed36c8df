# A running daemon loads some of its files, and starts its Node again, long after it began. So nothing runs from the
# files that an upgrade replaces. Each version is linked into a folder of its own, which stays while it is in use.
cd "$root/opt/brine"
umask 022
mkdir -p releases
for release in releases/*; do
  [ "$release" = "$(readlink current)" ] || grep -qsF "$(pwd -P)/$release/" /proc/[0-9]*/cmdline || rm -rf "$release"
done
release=$(mktemp -d "releases/$(date -u +%Y%m%d).XXXXXX")
cp -al packaged/. "$release"
ln -sfn "$release" next
mv -T next current
