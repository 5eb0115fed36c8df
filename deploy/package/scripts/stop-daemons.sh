units='brine-minion.service brine-master.service brine-api.service'
# One of the minion's own jobs may be what runs this, so it waits for none.
! has_systemd || systemctl stop --no-block $units || true
! command -v systemctl >/dev/null || systemctl --quiet --root="$root/" disable $units || true
