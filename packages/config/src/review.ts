import { didYouMean, isGlob, isList, isTruthy, matchesGlob, str, type Dict, type Value } from '@brine/core';
import type { Role } from './places';
import { gitSettingNames } from './git/names';
import { reviewGitSettings } from './git/review';
import { IDLE_VALUES, SETTING_GROUPS, type SettingGroup } from './table';
import { treeSettingsShape } from './tree-settings';
import { located, placeOfSetting, type WrittenConfig } from './written-config';

export interface ConfigReport {
  readonly warnings: string[];
  /** A daemon must not start while there is any. */
  readonly fatal: string[];
}

interface Finding {
  readonly isFatal: boolean;
  readonly reason: string;
}

const INCLUDE_SETTINGS = ['include', 'default_include'];

/** Names every setting in the files that Brine will not act on as Salt would. */
export function reviewSettings(config: WrittenConfig, honoured: readonly string[]): ConfigReport {
  const ofGit = reviewGitSettings(config);
  const report: ConfigReport = { warnings: [...config.warnings, ...ofGit.warnings], fatal: ofGit.fatal };
  const known = [...honoured, ...INCLUDE_SETTINGS, ...gitSettingNames()];
  for (const key of new Set(config.files.flatMap((file) => [...file.values.keys()]))) {
    const name = str(key);
    const finding = known.includes(name) ? judgeHonoured(name, config.values) : judgeOther(name, config, known);
    if (!finding) continue;
    const message = located(placeOfSetting(config, [key]), `'${name}' ${finding.reason}`);
    report[finding.isFatal ? 'fatal' : 'warnings'].push(message);
  }
  return report;
}

export function namesIn(group: SettingGroup, role: Role): string[] {
  return `${group.both ?? ''} ${group[role] ?? ''}`.match(/\S+/g) ?? [];
}

export function isSyslogAddress(logFile: Value | undefined): boolean {
  return typeof logFile === 'string' && /^(file|udp|tcp):\/\//.test(logFile);
}

function judgeHonoured(name: string, values: Dict): Finding | undefined {
  const value = values.get(name);
  if (name === 'ext_pillar') {
    const faults = treeSettingsShape.ext_pillar.safeParse(value).error?.issues.map((issue) => issue.message);
    return faults && { isFatal: true, reason: `would leave pillar incomplete: ${faults.join('; ')}` };
  }
  if (name === 'log_file' && isSyslogAddress(value)) {
    return { isFatal: false, reason: 'names syslog, which Brine cannot write to: it logs to the default file' };
  }
  return undefined;
}

function judgeOther(name: string, { role, values }: WrittenConfig, known: readonly string[]): Finding | undefined {
  const group = groupOf(name, role);
  if (group) {
    const isSilent = group.verdict !== 'harmless' && isIdle(name, values);
    return isSilent ? undefined : { isFatal: group.verdict === 'fatal', reason: group.reason };
  }
  const tabled = SETTING_GROUPS.flatMap((each) => namesIn(each, role)).filter((each) => !isGlob(each));
  const suggestion = didYouMean(name, [...known, ...tabled]);
  return { isFatal: false, reason: `is not a ${role} setting, so only config.get and opts see it${suggestion}` };
}

function groupOf(name: string, role: Role): SettingGroup | undefined {
  return SETTING_GROUPS.find((group) => namesIn(group, role).some((pattern) => matchesGlob(pattern, name)));
}

function isIdle(name: string, values: Dict): boolean {
  const value = values.get(name) ?? null;
  if (!isTruthy(value)) return true;
  if (name === 'master_type' && value === 'failover') return true;
  if (name === 'master_type' && value === 'disable') return values.get('file_client') === 'local';
  return (isList(value) ? value : [value]).every((item) => item === IDLE_VALUES[name]);
}
