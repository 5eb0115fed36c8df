// tweetnacl exports its primitives, and leaves them out of its typings.
declare module 'tweetnacl/nacl-fast.js' {
  export const lowlevel: {
    crypto_core_hsalsa20(out: Uint8Array, input: Uint8Array, key: Uint8Array, constant: Uint8Array): void;
  };
}
