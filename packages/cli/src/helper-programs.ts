import path from 'node:path';

/** The build puts it beside every bundle. */
export const TRANSFORM_PROGRAM = path.join(__dirname, 'transform-process');
