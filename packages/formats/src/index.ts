export { parseArgument, parseArguments } from './arguments';
export { dumpJson, type JsonOptions } from './json/dump';
export { parseJson, parseJsonSequence } from './json/parse';
export { LIMITS } from './limits';
export { decodeText, placeAt, TextError } from './text';
export { dumpYaml, type YamlOptions } from './yaml/dump';
export { RepeatedKeyError } from './yaml/mapping';
export { parseYaml, parseYamlDocument, parseYamlFragment, type YamlDocument } from './yaml/parse';
