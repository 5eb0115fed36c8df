import { brine } from '../brine/main';
import { runCommand } from '../command';

runCommand(brine);
