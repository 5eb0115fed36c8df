# One of the minion's own jobs may be what runs this. On SIGHUP it ends once it has no job, and systemd starts it again.
if has_systemd; then
  if systemctl is-active --quiet brine-minion.service; then
    systemctl kill --kill-who=main --signal=SIGHUP brine-minion.service || true
  fi
  systemctl try-restart --no-block brine-master.service brine-api.service || true
fi
