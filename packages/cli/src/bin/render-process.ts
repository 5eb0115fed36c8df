import net from 'node:net';
import { serveRenders } from '@brine/master';

const PIPE_TO_MASTER = 3;

void serveRenders(new net.Socket({ fd: PIPE_TO_MASTER })).then(() => process.exit());
