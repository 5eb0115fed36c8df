export { Environment, type EnvironmentOptions, type RenderRequest } from './environment';
export type { TopLevel } from './runtime/render';
export type {
  CallContext,
  Draw,
  Filter,
  LoadedTemplate,
  Loader,
  Origin,
  Rendered,
  Tag,
  Test,
  Variables,
} from './extension';
export { checkItemCount, checkTextLength, LIMITS } from './limits';
export type { Template } from './runtime/template';
export type { SyntaxOptions } from './syntax/options';
export { asInteger, asNumber, asString, bindArguments, operationsFrom, wrongType } from './values/arguments';
export type { Definitions } from './values/arguments';
export { iterate } from './values/iteration';
export { Callable, TemplateObject } from './values/objects';
export { checkPrintedSize } from './values/printing';
export { defined, Undefined } from './values/undefined';
export { prettyPrint } from './formatting/pretty';
export { ownAttribute } from './values/access';
export { TemplateSyntaxError } from './source';
