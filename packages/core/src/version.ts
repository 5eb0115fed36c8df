import { version } from '../../../package.json';

export const BRINE_VERSION = version;

/** The release of Salt that Brine follows, which is what trees see when they test Salt's version. */
export const SALT_RELEASE = { major: 3007, minor: 1, text: '3007.1', name: 'Chlorine' } as const;
