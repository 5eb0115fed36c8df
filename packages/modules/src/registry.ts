import type { DeclaredStateFunction, HostFunction } from '@brine/functions';
import { aliasFunctions, aliasStates } from './aliases';
import { alternativesFunctions, alternativesStates } from './alternatives/declarations';
import { apacheFunctions, apacheStates } from './apache';
import { extracted } from './archive/extracted';
import { archiveFunctions } from './archive/functions';
import { cmdFunctions } from './cmd/functions';
import { cmdStates } from './cmd/states';
import { cpCacheFunctions } from './cp/cache';
import { cpGetFunctions } from './cp/get';
import { cpReceiveFunctions } from './cp/receive';
import { cronFunctions } from './cron/functions';
import { cronStates } from './cron/states';
import { debconfFunctions, debconfStates } from './debconf/declarations';
import { digFunctions } from './dig';
import { diskFunctions } from './disk';
import { dnsutilFunctions } from './dnsutil';
import { cacheStates } from './file/cached';
import { fileFunctions, fileStates } from './file/declarations';
import { environFunctions, environStates } from './environ';
import { eventFunctions } from './event/functions';
import { eventStates } from './event/states';
import { recurse } from './file/recurse';
import { firewalldFunctions } from './firewalld/functions';
import { firewalldStates } from './firewalld/states';
import { gemFunctions, gemStates } from './gem';
import { gitFunctions } from './git/functions';
import { gitStates } from './git/states';
import { grainsFunctions } from './grains/functions';
import { grainsStates } from './grains/states';
import { groupFunctions } from './group/functions';
import { groupStates } from './group/states';
import { hostsFunctions, hostStates } from './hosts/declarations';
import { iniFunctions, iniStates } from './ini/declarations';
import { httpFunctions } from './http';
import { iptablesFunctions } from './iptables/functions';
import { iptablesStates } from './iptables/states';
import { kmodFunctions, kmodStates } from './kmod';
import { localeFunctions, localeStates } from './locale';
import { minionKeyFunctions } from './minion-keys';
import { moduleStates } from './module';
import { mountFunctions } from './mount/functions';
import { mountStates } from './mount/states';
import { addressFunctions } from './network/addresses';
import { reachFunctions } from './network/reach';
import { routeFunctions } from './network/routes';
import { npmFunctions, npmStates } from './npm';
import { pipFunctions } from './pip/functions';
import { pipStates } from './pip/states';
import { virtualenvFunction, virtualenvState } from './pip/virtualenv';
import { pkgFunctions } from './pkg/functions';
import { pkgQueries } from './pkg/queries';
import { pkgStates } from './pkg/states';
import { pkgrepoFunctions } from './pkgrepo/functions';
import { pkgrepoStates } from './pkgrepo/states';
import { saltutilStates } from './saltutil';
import { scheduleFunctions } from './schedule/functions';
import { scheduleStates } from './schedule/states';
import { serviceFunctions } from './service/functions';
import { serviceStates } from './service/states';
import { statusFunctions } from './status/functions';
import { sysctlFunctions, sysctlStates } from './sysctl';
import { sshAuthFunctions } from './ssh/auth-functions';
import { sshAuthStates } from './ssh/auth-states';
import { knownHostFunctions } from './ssh/host-functions';
import { knownHostStates } from './ssh/host-states';
import { testFunctions, testStates } from './test';
import { timezoneFunctions, timezoneStates } from './timezone';
import { userFunctions } from './user/functions';
import { shadowFunctions } from './user/shadow-functions';
import { userStates } from './user/states';
import { zoneSerialFunctions } from './zone-serial';

export const hostFunctions: readonly HostFunction[] = [
  ...aliasFunctions,
  ...alternativesFunctions,
  ...apacheFunctions,
  ...archiveFunctions,
  ...cmdFunctions,
  ...cpCacheFunctions,
  ...cpGetFunctions,
  ...cpReceiveFunctions,
  ...cronFunctions,
  ...debconfFunctions,
  ...digFunctions,
  ...diskFunctions,
  ...dnsutilFunctions,
  ...environFunctions,
  ...eventFunctions,
  ...fileFunctions,
  ...firewalldFunctions,
  ...gemFunctions,
  ...gitFunctions,
  ...grainsFunctions,
  ...groupFunctions,
  ...hostsFunctions,
  ...iniFunctions,
  ...knownHostFunctions,
  ...httpFunctions,
  ...iptablesFunctions,
  ...kmodFunctions,
  ...localeFunctions,
  ...minionKeyFunctions,
  ...addressFunctions,
  ...mountFunctions,
  ...reachFunctions,
  ...routeFunctions,
  ...npmFunctions,
  ...pipFunctions,
  ...pkgFunctions,
  ...pkgQueries,
  ...pkgrepoFunctions,
  virtualenvFunction,
  ...scheduleFunctions,
  ...serviceFunctions,
  ...shadowFunctions,
  ...statusFunctions,
  ...sysctlFunctions,
  ...sshAuthFunctions,
  ...testFunctions,
  ...timezoneFunctions,
  ...userFunctions,
  ...zoneSerialFunctions,
];

export const stateFunctions: readonly DeclaredStateFunction[] = [
  extracted,
  recurse,
  ...apacheStates,
  ...aliasStates,
  ...cacheStates,
  ...cmdStates,
  ...fileStates,
  ...cronStates,
  ...environStates,
  ...eventStates,
  ...firewalldStates,
  ...grainsStates,
  ...groupStates,
  ...gitStates,
  ...iptablesStates,
  ...kmodStates,
  ...localeStates,
  ...hostStates,
  ...iniStates,
  ...knownHostStates,
  ...moduleStates,
  ...mountStates,
  ...saltutilStates,
  ...scheduleStates,
  ...serviceStates,
  ...sysctlStates,
  ...sshAuthStates,
  ...alternativesStates,
  ...debconfStates,
  ...gemStates,
  ...npmStates,
  ...pipStates,
  virtualenvState,
  ...pkgStates,
  ...pkgrepoStates,
  ...testStates,
  ...timezoneStates,
  ...userStates,
];
