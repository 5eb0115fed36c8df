import fs from 'node:fs';
import type { Fleet } from '../support/fleet';
import { runProgram } from '../support/programs';
import { MINION, withFleet } from './fleets';
import { allSucceeded, ratioRow, type Row, type Timed } from './measure';
import { sitesTree, STATES_A_SITE } from './trees';

const SITES = 250;
const [CF_AGENT, PUPPET] = ['/usr/bin/cf-agent', '/usr/bin/puppet'];

/** The sites of the benchmark's tree, in CFEngine's language. */
function policyIn(home: string): string {
  return `body common control { bundlesequence => { "sites" }; }
body copy_from same(path) { source => "$(path)"; compare => "digest"; }
body perms mode(bits) { mode => "$(bits)"; rxdirs => "false"; }
body classes repaired(name) { promise_repaired => { "$(name)" }; }
bundle agent sites {
  vars:
    "n" slist => expandrange("[0-${SITES - 1}]", 1);
  files:
    "${home}/sites/site$(n)/." create => "true";
    "${home}/sites/site$(n)/site.conf" create => "true", perms => mode("0644"), classes => repaired("changed_$(n)"),
      edit_template => "${home}/site.mustache", template_method => "mustache",
      template_data => parsejson(format('{"site": "site%s", "port": %d}', "$(n)", eval("8000 + $(n)")));
    "${home}/sites/site$(n)/robots.txt" copy_from => same("${home}/../salt/sites/robots.txt");
  commands:
    "/bin/true $(n)" if => "changed_$(n)";
}`;
}

function manifestIn(home: string): string {
  return `file { '${home}/sites': ensure => directory }
Integer[0, ${SITES - 1}].each |$n| {
  $folder = "${home}/sites/site\${n}"
  file { $folder: ensure => directory }
  file { "\${folder}/site.conf": mode => '0644', content => epp('${home}/site.epp', {site => "site\${n}", port => 8000 + $n}) }
  file { "\${folder}/robots.txt": source => '${home}/../salt/sites/robots.txt' }
  exec { "reload site\${n}": command => '/bin/true', refreshonly => true, subscribe => File["\${folder}/site.conf"] }
}`;
}

const configOf = (port: string, site: string) => `server {\n  listen ${port};\n  server_name ${site}.${MINION};\n}\n`;

/** Its output must show no change, and its files must be the ones that Brine makes. */
async function converged(fleet: Fleet, tool: string, run: Timed['run'], changes: RegExp): Promise<Timed> {
  await run();
  const last = `site${SITES - 1}`;
  const hasFiles = () => fleet.read(`${tool}/sites/${last}/site.conf`) === configOf(String(7999 + SITES), last);
  return { run, isRight: (stdout) => !changes.test(stdout) && hasFiles() };
}

function cfengine(fleet: Fleet): Promise<Timed> {
  const home = fleet.path('cfengine');
  fleet.write({
    'cfengine/inputs/promises.cf': policyIn(home),
    'cfengine/site.mustache': configOf('{{port}}', '{{site}}'),
  });
  fs.mkdirSync(`${home}/bin`);
  fs.symlinkSync('/usr/bin/cf-promises', `${home}/bin/cf-promises`);
  const run = () => runProgram(CF_AGENT, ['--no-lock', '--inform'], { env: { CFENGINE_TEST_OVERRIDE_WORKDIR: home } });
  return converged(fleet, 'cfengine', run, /info:|error:/);
}

function puppet(fleet: Fleet): Promise<Timed> {
  const home = fleet.path('puppet');
  fleet.write({
    'puppet/site.pp': manifestIn(home),
    'puppet/site.epp': configOf('<%= $port %>', '<%= $site %>'),
  });
  const folders = ['confdir', 'codedir', 'vardir', 'logdir', 'rundir', 'ssldir', 'publicdir'].map(
    (name) => `--${name}=${home}/${name}`,
  );
  // Gathering facts would ask a cloud's metadata service, and a benchmark stays on its own host.
  const run = () =>
    runProgram(PUPPET, ['apply', ...folders, '--certname=web1', '--facts_terminus=memory', `${home}/site.pp`]);
  return converged(fleet, 'puppet', run, /Stage\[main\]/);
}

export function otherTools(): Promise<Row[] | string> {
  const tools = [
    { name: 'CFEngine', program: CF_AGENT, prepare: cfengine, rounds: 11 },
    { name: 'Puppet', program: PUPPET, prepare: puppet, rounds: 3 },
  ].filter(({ program }) => fs.existsSync(program));
  if (tools.length === 0) return Promise.resolve("neither of Debian's cfengine3 and puppet is installed");
  return withFleet({ files: sitesTree(SITES) }, async (fleet) => {
    const brine = {
      run: () => fleet.saltCall('local', '--out=json', 'state.apply', 'sites'),
      isRight: allSucceeded(SITES * STATES_A_SITE),
    };
    const rows: Row[] = [];
    for (const { name, prepare, rounds } of tools) {
      rows.push(
        await ratioRow(`1,000 states, no change, masterless: ${name} over Brine`, rounds, [
          await prepare(fleet),
          brine,
        ]),
      );
    }
    return rows;
  });
}
