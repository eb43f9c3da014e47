// Node's main entries offer its zlib to the optional ones, whose modules it decompresses several times as fast.

export let nativeGunzip: ((base64: string) => Uint8Array<ArrayBuffer>) | undefined;

export function provideNativeGunzip(gunzip: typeof nativeGunzip): void {
  nativeGunzip = gunzip;
}
