! has_systemd || systemctl daemon-reload || true
