import { isTruthy, str } from '@brine/core';
import type { ConfigReport } from '../review';
import { located, placeOfSetting, type WrittenConfig } from '../written-config';
import { Parameters, type GitFault } from './parameters';
import { readBackends, readGitSettings } from './settings';

/** A remote that cannot be read as it was meant would leave the tree or pillar incomplete, so each fault is fatal. */
export function reviewGitSettings(config: WrittenConfig): ConfigReport {
  const { values } = config;
  const describe = ({ path, message }: GitFault): string =>
    located(placeOfSetting(config, path), `'${str(path[0] ?? '')}' cannot be used: ${withoutName(message, path)}`);
  const faults: GitFault[] = [];
  readGitSettings(values, faults);
  const isIdle =
    isTruthy(values.get('gitfs_remotes') ?? null) && !readBackends(Parameters.of(values, '', [])).includes('gitfs');
  const idle = { path: ['gitfs_remotes'], message: "'fileserver_backend' does not list gitfs" };
  return { fatal: [...new Set(faults.map(describe))], warnings: isIdle ? [describe(idle)] : [] };
}

/** A parameter that is a setting of its own has been named already. */
function withoutName(message: string, path: GitFault['path']): string {
  return path.length === 1 ? message.replace(/^\w+: /, '') : message;
}
