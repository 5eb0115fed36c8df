# dpkg can install into another root without entering it. This host's files and daemons must then be left alone.
root=${DPKG_ROOT:-}
has_systemd() { [ -z "$root" ] && [ -d /run/systemd/system ]; }
