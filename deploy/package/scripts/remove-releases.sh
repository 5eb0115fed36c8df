# Keys and the store stay, even on a purge: a master's cannot be made again.
rm -rf "$root/opt/brine/current" "$root/opt/brine/releases"
rmdir "$root/opt/brine" 2>/dev/null || true
