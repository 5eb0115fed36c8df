export { readHostGrains, type HostGrains } from './grains/read';
export { lookUpGrain, type SlowGrain } from './grains/slow';
export { hostFunctions, stateFunctions } from './registry';
export { act, describeFailure } from './host/act';
export { runProcess } from './host/process';
export { query } from './host/query';
export { loadScheduledJob } from './schedule/functions';
