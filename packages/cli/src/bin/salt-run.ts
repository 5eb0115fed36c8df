import { runCommand } from '../command';
import { saltRun } from '../salt-run';

runCommand(saltRun);
