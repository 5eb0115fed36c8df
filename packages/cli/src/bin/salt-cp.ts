import { runCommand } from '../command';
import { saltCp } from '../salt-cp/main';

runCommand(saltCp);
