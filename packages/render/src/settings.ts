import { isDict, isTruthy, type Dict } from '@brine/core';
import type { RenderSettings } from './contract';

/** The settings that steer rendering, from settings under Salt's names. */
export function renderSettingsFrom(opts: Dict): RenderSettings {
  const renderer = opts.get('renderer');
  return {
    renderer: typeof renderer === 'string' ? renderer : 'jinja|yaml',
    jinjaEnv: jinjaOptions(opts, 'jinja_env'),
    jinjaSlsEnv: jinjaOptions(opts, 'jinja_sls_env'),
    allowUndefined: isTruthy(opts.get('allow_undefined') ?? false),
  };
}

function jinjaOptions(opts: Dict, setting: string): Dict {
  const written = opts.get(setting);
  const options: Dict = new Map(isDict(written) ? written : []);
  // Older settings, each of which sets one option for every kind of template.
  for (const option of ['trim_blocks', 'lstrip_blocks']) {
    if (isTruthy(opts.get(`jinja_${option}`) ?? false)) options.set(option, true);
  }
  return options;
}
