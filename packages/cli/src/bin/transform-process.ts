import net from 'node:net';
import { serveTransforms } from '@brine/minion';

const PIPE_TO_MINION = 3;

void serveTransforms(new net.Socket({ fd: PIPE_TO_MINION })).then(() => process.exit());
