import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { checkout } from './bundle.mjs';

/**
 * Saves the bytecode of what `salt-call` compiles while it applies the demo's tree in a scratch folder. That of the
 * whole bundle takes longer to load than a short run takes, and V8 compiles the rest when it is first called.
 * @param {string} lib
 */
export function rehearseSaltCall(lib) {
  const scratch = fs.mkdtempSync(path.join(os.tmpdir(), 'brine-build-'));
  const tree = path.join(checkout, 'deploy/demo/tree');
  const roots = { file_roots: { base: [`${tree}/salt`] }, pillar_roots: { base: [`${tree}/pillar`] } };
  const settings = { id: 'db1', root_dir: scratch, user: os.userInfo().username, grains: { roles: ['database'] } };
  const script = path.join(scratch, 'rehearsal.cjs');
  try {
    fs.writeFileSync(path.join(scratch, 'minion'), JSON.stringify({ ...settings, ...roots }));
    fs.writeFileSync(script, `require(${JSON.stringify(path.join(lib, 'launch.cjs'))}).rehearse('salt-call');`);
    for (const outputter of ['highstate', 'json']) {
      const args = [script, '-c', scratch, '--local', `--out=${outputter}`, 'state.apply'];
      execFileSync(process.execPath, args, { encoding: 'utf8' });
    }
  } catch (error) {
    console.warn(`salt-call may start more slowly, because its rehearsal failed: ${String(error)}`);
  } finally {
    fs.rmSync(scratch, { recursive: true, force: true });
  }
}
