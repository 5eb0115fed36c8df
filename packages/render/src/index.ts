export type { RenderedData, RenderOptions, RenderScope, RenderSettings, Templates, TemplateSource } from './contract';
export { formatIp, isIpOfKind, networkContains, networkHosts, networkOf, networkSize } from './shared/addresses';
export { parseIp, requireIp, type IpAddress, type IpKind } from './shared/addresses';
export { decodeBase64, encodeBase64, hexDigest, hmacSha256 } from './shared/encoding';
export { joinPaths, normalizePath } from './shared/paths';
export { strftime } from './shared/strftime';
export { compareVersions } from './shared/versions';
