export type { RenderedData, RenderOptions, RenderScope, RenderSettings, Templates, TemplateSource } from './contract';
