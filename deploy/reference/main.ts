// Usage: npm run reference [FOLDER]. Writes the reference from the declarations, to docs/reference by default.
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { PassThrough } from 'node:stream';
import { silentLogger } from '@brine/core';
import { pureFunctions } from '@brine/functions';
import { stateFunctions } from '@brine/modules';
import { channelOver } from '@brine/transport';
import { MasterClient } from '../../packages/master/src/orchestration/master-client';
import { orchestrationTools } from '../../packages/master/src/orchestration/states';
import { runnerFunctions } from '../../packages/master/src/runners';
import { builtInFunctions } from '../../packages/minion/src/built-ins';
import { referencePages } from './pages';

const folder = path.resolve(process.argv[2] ?? 'docs/reference');
const orchestration = orchestrationTools(new MasterClient(channelOver(new PassThrough(), silentLogger)));
const pages = referencePages({
  states: [...stateFunctions, ...orchestration.states],
  functions: [...builtInFunctions, ...orchestration.functions],
  runners: runnerFunctions,
  pureNames: new Set(pureFunctions.map(({ name }) => name)),
});

fs.mkdirSync(folder, { recursive: true });
for (const name of fs.readdirSync(folder)) if (name.endsWith('.md')) fs.rmSync(path.join(folder, name));
for (const [name, text] of pages) fs.writeFileSync(path.join(folder, name), text);
execFileSync('node_modules/.bin/prettier', ['--config', '.prettierrc.json', '--write', folder]);
