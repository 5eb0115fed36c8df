// Imported only when there is a master, so that a masterless run does not load ZeroMQ.
export { callThroughMaster } from '@brine/minion';
