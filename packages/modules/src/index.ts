export { readHostGrains } from './grains/read';
export { hostFunctions, stateFunctions } from './registry';
export { act, describeFailure } from './host/act';
export { runProcess } from './host/process';
export { query } from './host/query';
