export { startApi, type ApiSetup } from './server';
