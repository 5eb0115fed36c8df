import fs from 'node:fs';
import path from 'node:path';
import { ScratchRoot, SHARED } from '../support/scratch-root';
import { builtCommands } from '../support/programs';
import { SYSTEMD_STAND_IN } from '../support/services';

/** Shell that puts real processes behind the stand-in for systemd: a unit's ExecStart runs, and again when it ends. */
const SUPERVISOR = `mkdir /run/pids; cat > /usr/local/sbin/systemctl <<'END'
#!/bin/sh
for word; do case $word in *.service) units="$units $word" ;; --signal=SIG*) signal=\${word#*SIG} ;; esac; done
for unit in $units; do
  pidfile=/run/pids/$unit
  case $1 in
    start) [ -e $pidfile ] || { touch $pidfile; command=$(sed -n 's/^ExecStart=//p' /lib/systemd/system/$unit)
      setsid -f sh -c "while [ -e $pidfile ]; do $command & echo \\$! > $pidfile; wait; done" </dev/null >>/run/journal 2>&1; } ;;
    stop) [ ! -e $pidfile ] || { pid=$(cat $pidfile); rm $pidfile; kill $pid; } ;;
    restart|try-restart|kill) [ ! -e $pidfile ] || kill -\${signal:-TERM} $(cat $pidfile) ;;
    is-active) exec test -e $pidfile ;;
  esac
done
case $1 in try-restart|kill) ;; *) exec /usr/local/bin/systemctl "$@" ;; esac
END
chmod +x /usr/local/sbin/systemctl
# rpm gives its scripts a PATH of its own.
ln -s /usr/local/sbin/systemctl /usr/sbin/
`;

/** A scratch root that has no Node and cannot see the checkout, with `files` in its shared folder. */
export async function hostWithoutNode(files: readonly string[]): Promise<ScratchRoot> {
  const host = await ScratchRoot.create();
  for (const file of files) fs.linkSync(file, path.join(host.shared, path.basename(file)));
  await host.sh(`${SYSTEMD_STAND_IN}${SUPERVISOR}
    umount '${path.dirname(builtCommands)}'; mount -t tmpfs tmpfs '${process.cwd()}'
    for name in node nodejs; do while file=$(which $name); do rm "$file"; done; done
    cd ${SHARED}; rm minion`);
  return host;
}
