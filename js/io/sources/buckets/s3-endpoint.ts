// Sends signed requests to the server and the region that hold an S3 bucket.
import { TfDataError } from "../../../errors.js";
import { ignore } from "../../../promises.js";
import type { HttpClient, RequestHooks, RequestOptions } from "../http/client.js";
import { errorBody } from "../http/explanation.js";
import { discardBody } from "../http/response.js";
import { type AwsKeys, endpointIn, host } from "./service.js";
import { textOf } from "./xml.js";

export const KEY_VARIABLES = "AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY";

const REGION = /^[\w-]+$/;
const AMAZON_HOST = /(?:^|\.)s3(?:\.dualstack)?(?:[.-][a-z\d-]+)?\.amazonaws\.com(?:\.cn)?$/;
const REGION_IN_HOST = /[.-]([a-z]{2}(?:-[a-z]+)+-\d+)\.amazonaws\.com(?:\.cn)?$/;

/** The first of these variables that is set wins, as in Amazon's tools. */
const firstSet = (...names: string[]) => names.find((name) => host.variable(name)) ?? names[0];

export class S3Endpoint {
  /** The user's own server, if there is one. */
  readonly custom = endpointIn(firstSet("AWS_ENDPOINT_URL_S3", "AWS_ENDPOINT_URL"));
  readonly keys = keysInVariables();
  readonly #bucket: string;
  readonly #client: HttpClient;
  #region = regionInVariables();
  #hasChangedRegion = false;
  #regionOfBucket: Promise<string | undefined> | undefined;

  constructor(bucket: string, client: HttpClient) {
    this.#bucket = bucket;
    this.#client = client;
  }

  /** It changes once if the bucket turns out to be in another region. */
  get bucketUrl(): string {
    const domain = `s3.${this.#region}.amazonaws.com${this.#region.startsWith("cn-") ? ".cn" : ""}`;
    // Amazon's certificate does not cover a name with a dot.
    return this.custom || !/^[a-z\d-]+$/.test(this.#bucket)
      ? `${this.custom ?? `https://${domain}`}/${this.#bucket}`
      : `https://${this.#bucket}.${domain}`;
  }

  /** A response that points to another region is followed by a request to that region, and not to its `Location`. */
  async send(url: () => string, options: RequestOptions): Promise<Response> {
    const usedRegion = this.#region;
    const isOutdated = async (response: Response): Promise<boolean> => {
      if (!(await pointsElsewhere(response))) return false;
      if (!this.#hasChangedRegion) await this.#changeRegion(response, options);
      return this.#region !== usedRegion;
    };
    const authorize = this.#signer("GET");
    const response = await this.#client.send(url(), options, { authorize, stopsAt: isOutdated });
    if (!(await isOutdated(response))) return response;
    return this.#client.send(url(), options, { authorize, stopsAt: () => false });
  }

  /** A signed request shows the key's ID and the session token, so a redirect must not take it to a stranger. */
  isOwnServer(url: string): boolean {
    const [own, { protocol, hostname }] = [new URL(this.bucketUrl), new URL(url)];
    if (protocol !== own.protocol && protocol !== "https:") return false;
    if (AMAZON_HOST.test(own.hostname)) return AMAZON_HOST.test(hostname);
    return hostname === own.hostname || hostname.endsWith(`.${own.hostname}`);
  }

  #signer(method: string): RequestHooks["authorize"] {
    return (url, headers) => {
      // S3 refuses a request that is signed both in its address and in its headers.
      const isPresigned = /[?&](X-Amz-)?Signature=/i.test(url);
      if (!this.keys || isPresigned || !this.isOwnServer(url)) return;
      return host.signForS3?.({ url, method, headers }, this.keys, this.#region);
    };
  }

  async #changeRegion(response: Response, options: RequestOptions): Promise<void> {
    const region = (await regionNamedBy(response)) ?? (await (this.#regionOfBucket ??= this.#askForRegion(options)));
    if (!region || region === this.#region || this.#hasChangedRegion) return;
    this.#region = region;
    this.#hasChangedRegion = true;
  }

  /** The response to `HeadBucket` names the region even if it is a refusal. */
  async #askForRegion({ cache, signal }: RequestOptions): Promise<string | undefined> {
    const options = { method: "HEAD", headers: new Headers(), cache, signal };
    const hooks = { authorize: this.#signer("HEAD"), stopsAt: () => true };
    const response = await this.#client.send(this.bucketUrl, options, hooks).catch(ignore);
    if (!response) return (this.#regionOfBucket = undefined);
    discardBody(response);
    return validRegion(response.headers.get("x-amz-bucket-region"));
  }
}

/** Whether S3 says that the request was sent to the wrong place, or signed for the wrong region. */
export async function pointsElsewhere(response: Response): Promise<boolean> {
  if ([301, 302, 307].includes(response.status)) return true;
  if (response.status !== 400) return false;
  const body = await errorBody(response);
  const code = textOf(body, "Code") ?? "";
  // `AuthorizationHeaderMalformed` has other causes too.
  if (code === "AuthorizationHeaderMalformed") return regionInError(body) !== undefined;
  return /^(IllegalLocationConstraintException|PermanentRedirect|InvalidRegion)$/.test(code);
}

export async function regionNamedBy(response: Response): Promise<string | undefined> {
  const body = await errorBody(response);
  return validRegion(response.headers.get("x-amz-bucket-region")) ?? regionInError(body);
}

function regionInError(body: string): string | undefined {
  return (
    validRegion(textOf(body, "Region")) ??
    /expecting '([\w-]+)'/.exec(textOf(body, "Message") ?? "")?.[1] ??
    REGION_IN_HOST.exec(textOf(body, "Endpoint") ?? "")?.[1]
  );
}

/** The region becomes part of a host name. */
function validRegion(name: string | null | undefined): string | undefined {
  return name && REGION.test(name) ? name : undefined;
}

function regionInVariables(): string {
  const variable = firstSet("AWS_REGION", "AWS_DEFAULT_REGION");
  const region = validRegion(host.variable(variable) ?? "us-east-1");
  if (!region) throw new TfDataError("invalid-argument", `${variable} must be a name such as eu-west-1`);
  return region;
}

function keysInVariables(): AwsKeys | undefined {
  const [accessKeyId, secretAccessKey] = [host.variable("AWS_ACCESS_KEY_ID"), host.variable("AWS_SECRET_ACCESS_KEY")];
  if (accessKeyId && secretAccessKey) {
    return { accessKeyId, secretAccessKey, sessionToken: host.variable("AWS_SESSION_TOKEN") };
  }
  if (!accessKeyId && !secretAccessKey) return undefined;
  throw new TfDataError("invalid-argument", `${KEY_VARIABLES} must both be set, or neither`, { reason: "credentials" });
}
