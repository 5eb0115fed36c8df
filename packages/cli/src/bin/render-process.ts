import net from 'node:net';
import { serveRenders } from '@brine/master';
import { shrinkWhenQuiet } from '../daemon/memory';

const PIPE_TO_MASTER = 3;

shrinkWhenQuiet();
void serveRenders(new net.Socket({ fd: PIPE_TO_MASTER })).then(() => process.exit());
