export { Environment, type EnvironmentOptions, type RenderRequest } from './environment';
export type { CallContext, Filter, LoadedTemplate, Loader, Origin, Rendered, Tag, Test, Variables } from './extension';
export { LIMITS } from './limits';
export type { Template } from './runtime/template';
export type { SyntaxOptions } from './syntax/options';
export { bindArguments } from './values/arguments';
export { iterate } from './values/iteration';
export { Callable, TemplateObject } from './values/objects';
export { defined, Undefined } from './values/undefined';
