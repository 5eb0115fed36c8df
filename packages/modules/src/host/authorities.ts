import { readFileSync } from 'node:fs';
import { BrineError, errorCode } from '@brine/core';
import { fileAt } from './paths';

/** Where Debian, Red Hat, SUSE and Alpine keep the authorities that the system trusts. */
const SYSTEM_BUNDLES = [
  '/etc/ssl/certs/ca-certificates.crt',
  '/etc/pki/tls/certs/ca-bundle.crt',
  '/etc/ssl/ca-bundle.pem',
  '/etc/ssl/cert.pem',
];

/**
 * The certificates to trust: those of `bundle`, or else the system's. Node's built-in list lacks a site's own
 * authority, so it is only for a system that has none.
 */
export function trustedAuthorities(bundle: string | undefined): Buffer | undefined {
  const path = bundle ?? SYSTEM_BUNDLES.find(fileAt);
  try {
    return path === undefined ? undefined : readFileSync(path);
  } catch (cause) {
    throw new BrineError(`the CA bundle ${path ?? ''} cannot be read (${errorCode(cause) ?? ''})`, { cause });
  }
}
