import { runCommand } from '../command';
import { salt } from '../salt/main';

runCommand(salt);
