// What the two object stores have in common.
import { TfDataError } from "../../../errors.js";
import type { Address, Client, RequestOptions } from "../http/client.js";
import { unlimitedTransfer } from "../http/connections.js";
import { httpError, statusError } from "../http/errors.js";
import { serverExplanation } from "../http/explanation.js";
import { request } from "../http/request.js";
import { readBody } from "../http/response.js";
import { Retries } from "../http/retries.js";
import { isTimeout } from "../http/timeout.js";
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

export type Remedy = Pick<TfDataError, "reason" | "advice">;

/** One bucket of an object store. */
export interface Service {
  /** `url` is called for each request, since the region may change. */
  send(url: () => string, options: RequestOptions): Promise<Response>;
  onWait: Client["onWait"];
  objectUrl(key: string): string;
  listingUrl(parameters: { prefix: string; delimiter?: string; token?: string }): string;
  /** Returns `undefined` unless the text is a whole listing. */
  parsePage(text: string): Page | undefined;
  remedy(refusal: Response, isListing: boolean): Promise<Remedy>;
}

export type CreateService = (bucket: string, options: RemoteOptions) => Service;

/** Node's entry points add the environment variables and the signing of requests. A browser has neither. */
export const host = {
  variable: (_name: string): string | undefined => undefined,
  signForS3: undefined as SignForS3 | undefined,
};

/** Adds the signature to the request's headers. */
type SignForS3 = (
  request: { url: string; method: string; headers: Headers },
  keys: AwsKeys,
  region: string,
) => Promise<void>;

export interface AwsKeys {
  accessKeyId: string;
  secretAccessKey: string;
  sessionToken: string | undefined;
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

/** Whether a server's message is a phrase such as "Access Denied", which is too short to say why. */
export function givesNoCause(message: string): boolean {
  return message.trim().split(/\s+/).length <= 3;
}

const REFUSALS = [301, 302, 307, 400, 401, 403, 404];

/** Errors show `url`, which is the `s3:` or `gs:` address. */
export function addressOf(service: Service, url: string, httpUrl: () => string, isListing = false): Address {
  async function send(_: string, options: RequestOptions): Promise<Response> {
    const response = await service.send(httpUrl, options);
    if (!REFUSALS.includes(response.status)) return response;
    const explanation = await serverExplanation("", response, true);
    throw await statusError(url, response, { explanation, ...(await service.remedy(response, isListing)) });
  }
  return { url, client: { send, originOf: () => new URL(httpUrl()).origin, onWait: service.onWait } };
}

const MAX_OBJECTS = 200_000;

/** `url` is what errors show. Without a delimiter, the objects in all the folders below the prefix are listed. */
export async function listObjects(
  service: Service,
  url: string,
  prefix: string,
  delimiter: string | undefined,
  signal?: AbortSignal,
): Promise<StoredObject[]> {
  const objects: StoredObject[] = [];
  const tokens = new Set<string | undefined>();
  const transfer = unlimitedTransfer(signal);

  async function readPage(token: string | undefined): Promise<Page> {
    const address = addressOf(service, url, () => service.listingUrl({ prefix, delimiter, token }), true);
    const retries = new Retries(address, transfer);
    for (;;) {
      const response = await request(address, null, transfer);
      if (!response.ok) throw await statusError(url, response);
      const body = await readBody(url, response).catch((error: TfDataError) => error);
      const page = body instanceof Blob ? service.parsePage(await body.text()) : undefined;
      if (page && !tokens.has(page.next ?? "")) return page;
      await retries.afterError(
        body instanceof TfDataError && isTimeout(body)
          ? body
          : httpError(url, "the server did not send a whole listing", { reason: "connection-lost" }),
      );
    }
  }

  for (let token: string | undefined; ;) {
    const page = await readPage(token);
    for (const object of page.objects) if (object.key.startsWith(prefix)) objects.push(object);
    if (objects.length > MAX_OBJECTS) {
      throw new TfDataError("limit", `${url}: more than ${MAX_OBJECTS} objects are listed`, {
        advice: "Open a folder further down",
      });
    }
    if (!page.next) return objects;
    tokens.add((token = page.next));
  }
}
