# Keys and the store stay, even on a purge: a master's cannot be made again.
rm -rf /opt/brine/current /opt/brine/releases
rmdir /opt/brine 2>/dev/null || true
