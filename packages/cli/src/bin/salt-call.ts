import { runCommand } from '../command';
import { saltCall } from '../salt-call';

runCommand(saltCall);
