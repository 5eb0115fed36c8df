import { runCommand } from '../command';
import { saltKey } from '../salt-key/main';

runCommand(saltKey);
