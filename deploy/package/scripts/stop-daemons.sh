# One of the minion's own jobs may be what runs this, so it waits for neither.
[ ! -d /run/systemd/system ] || systemctl stop --no-block brine-minion.service brine-master.service brine-api.service || true
! command -v systemctl >/dev/null || systemctl --quiet --no-reload disable brine-minion.service brine-master.service brine-api.service || true
