// What the two object stores have in common.
import { TfDataError } from "../../../errors.js";
import { sleep } from "../../../promises.js";
import type { Client } from "../http/client.js";
import { httpError, statusError } from "../http/errors.js";
import { serverExplanation } from "../http/explanation.js";
import { type Address, RETRY_DELAYS, request } from "../http/request.js";
import type { RemoteOptions } from "../types.js";

export interface StoredObject {
  key: string;
  /** It is `null` if the object is decompressed as it is downloaded. */
  size: number | null;
}

export interface Page {
  objects: StoredObject[];
  next: string | undefined;
}

/** One bucket of an object store. */
export interface Service {
  client: Client;
  objectUrl(key: string): string;
  listingUrl(parameters: { prefix: string; delimiter?: string; token?: string }): string;
  /** Returns `undefined` unless the text is a whole listing. */
  parsePage(text: string): Page | undefined;
  /** Returns the remedy for a refusal. It may change the service's settings, and return `retry`. */
  advise(
    response: Response,
    explanation: string,
    isListing: boolean,
  ): Pick<TfDataError, "reason" | "advice"> | "retry" | undefined;
}

export type CreateService = (bucket: string, options: RemoteOptions) => Service;

/** Node's entry points add the environment variables and the signing of requests. A browser has neither. */
export const host = {
  variable: (_name: string): string | undefined => undefined,
  signForS3: undefined as ((url: string, headers: Headers, keys: AwsKeys) => Promise<void>) | undefined,
};

export interface AwsKeys {
  accessKeyId: string;
  secretAccessKey: string;
  sessionToken: string | undefined;
  region: string;
}

/** Returns the address in a variable, without a slash at its end. */
export function endpointIn(variable: string): string | undefined {
  const value = host.variable(variable);
  const url = value && (value.includes("://") ? value : `http://${value}`);
  if (!url || (/^https?:\/\/[^@?#]+$/i.test(url) && URL.canParse(url))) return url?.replace(/\/+$/, "");
  throw new TfDataError(
    "invalid-argument",
    `${variable} must be an address such as http://localhost:9000, with no password or query`,
  );
}

export function queryString(parameters: Record<string, string | undefined>): string {
  return Object.entries(parameters)
    .flatMap(([name, value]) => (value ? `${name}=${encodeURIComponent(value)}` : []))
    .join("&");
}

const REFUSALS = [301, 400, 401, 403, 404];

/** Errors show the `s3:` or `gs:` address. `httpUrl` is called for each request, since the region may change. */
export function addressOf(service: Service, url: string, httpUrl: () => string, isListing = false): Address {
  const client: Client = async (_, init) => {
    const response = await service.client(httpUrl(), init);
    if (!REFUSALS.includes(response.status)) return response;
    const explanation = await serverExplanation("", response, true);
    const remedy = service.advise(response, explanation, isListing);
    if (remedy === "retry") return client(url, init);
    throw await statusError(url, response, { explanation, ...remedy });
  };
  return { url, client };
}

const MAX_OBJECTS = 200_000;

/** `url` is what errors show. Without a delimiter, the objects in all the folders below the prefix are listed. */
export async function listObjects(
  service: Service,
  url: string,
  prefix: string,
  delimiter: string | undefined,
  signal = new AbortController().signal,
): Promise<StoredObject[]> {
  const objects: StoredObject[] = [];
  const tokens = new Set<string | undefined>();
  for (let token: string | undefined, retries = 0; ;) {
    const response = await request(
      addressOf(service, url, () => service.listingUrl({ prefix, delimiter, token }), true),
      null,
      signal,
    );
    if (!response.ok) throw await statusError(url, response);
    const page = service.parsePage(await response.text().catch(() => ""));
    if (!page || tokens.has(page.next ?? "")) {
      if (retries === RETRY_DELAYS.length)
        throw httpError(url, "the server did not send a whole listing", { reason: "connection-lost" });
      await sleep(RETRY_DELAYS[retries++], signal);
      continue;
    }
    for (const object of page.objects) if (object.key.startsWith(prefix)) objects.push(object);
    if (objects.length > MAX_OBJECTS) {
      throw new TfDataError("limit", `${url}: more than ${MAX_OBJECTS} objects are listed`, {
        advice: "Open a folder further down",
      });
    }
    if (!page.next) return objects;
    tokens.add((token = page.next));
    retries = 0;
  }
}
