import type { PureFunction } from '../declare/define';
import { configFunctions } from './config';
import { cpFunctions } from './cp';
import { defaultsFunctions } from './defaults';
import { fileFunctions } from './file';
import { grainsFunctions } from './grains';
import { hashutilFunctions } from './hashutil';
import { logFunctions } from './log';
import { matchFunctions } from './match';
import { mineFunctions } from './mine';
import { networkFunctions } from './network';
import { pillarFunctions } from './pillar';
import { pkgFunctions } from './pkg';
import { randomFunctions } from './random';
import { slsutilFunctions } from './slsutil';
import { bannerFunction } from './slsutil-banner';
import { slsutilPathFunctions } from './slsutil-paths';
import { slsutilSerializerFunctions } from './slsutil-serializers';
import { statusFunctions } from './status';
import { testFunctions } from './test-module';

export const pureFunctions: readonly PureFunction[] = [
  ...configFunctions,
  ...cpFunctions,
  ...defaultsFunctions,
  ...fileFunctions,
  ...grainsFunctions,
  ...hashutilFunctions,
  ...logFunctions,
  ...matchFunctions,
  ...mineFunctions,
  ...networkFunctions,
  ...pillarFunctions,
  ...pkgFunctions,
  ...randomFunctions,
  ...slsutilFunctions,
  bannerFunction,
  ...slsutilPathFunctions,
  ...slsutilSerializerFunctions,
  ...statusFunctions,
  ...testFunctions,
];
