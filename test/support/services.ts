/** Shell that writes a real init script. Its daemon, like many, keeps the script's output open. */
export function initScript(name: string): string {
  return `cat > /etc/init.d/${name} <<'END'
#!/bin/sh
### BEGIN INIT INFO
# Provides: ${name}
# Default-Start: 2 3 4 5
# Default-Stop: 0 1 6
### END INIT INFO
daemon() { start-stop-daemon --pidfile /run/${name}.pid "$@"; }
[ $1 = status ] || echo "${name} $1" >> /run/actions
case $1 in
  start)
    [ ! -e /etc/${name}.broken ] || { echo 'bad configuration' >&2; exit 1; }
    daemon --start --background --no-close --make-pidfile --startas /bin/sleep -- 7777 ;;
  stop) daemon --stop --oknodo --remove-pidfile --retry 5 ;;
  restart) $0 stop && $0 start ;;
  status) daemon --status ;;
esac
END
chmod +x /etc/init.d/${name}
`;
}

/** Shell that writes a unit file. */
export function unitFile(unit: string, install = 'WantedBy=multi-user.target'): string {
  return `printf '[Service]\\nExecStart=/bin/sleep 7777\\n[Install]\\n${install}\\n' > /lib/systemd/system/${unit}\n`;
}

/**
 * Shell that makes a scratch root look booted with systemd. The commands that work on unit files go to the real
 * systemctl. Those that need systemd as the first process get a stand-in, written from systemctl(1), which keeps each
 * unit's state in /run/units. Every call is noted in /run/calls.
 */
export const SYSTEMD_STAND_IN = `mkdir -p /run/systemd/system /run/units; touch /run/loaded
cat > /usr/local/bin/systemctl <<'END'
#!/bin/sh
echo "$*" >> /run/calls
for unit; do :; done
case $1 in
  list-units) for file in /run/units/*; do [ ! -e $file ] || echo "\${file##*/} loaded $(cat $file) A unit"; done ;;
  show)
    echo LoadState=loaded
    [ /lib/systemd/system/$unit -nt /run/loaded ] && echo NeedDaemonReload=yes || echo NeedDaemonReload=no ;;
  daemon-reload) touch /run/loaded ;;
  start|restart|reload|force-reload)
    [ ! -e /etc/$unit.broken ] || { echo "Job for $unit failed." >&2; exit 1; }
    if [ $2 = --no-block ]; then echo activating start; else echo active running; fi > /run/units/$unit ;;
  stop) rm -f /run/units/$unit ;;
  *) SYSTEMD_OFFLINE=1 exec /usr/bin/systemctl "$@" ;;
esac
END
chmod +x /usr/local/bin/systemctl
`;
