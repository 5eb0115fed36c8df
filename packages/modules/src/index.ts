export { readHostGrains } from './grains/read';
export { hostFunctions, stateFunctions } from './registry';
