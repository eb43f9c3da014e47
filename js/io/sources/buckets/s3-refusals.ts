// Finds the remedy for an error response of S3. Where the cause is not certain, the server's own words stand alone.
import { errorBody } from "../http/explanation.js";
import { KEY_VARIABLES, type S3Endpoint, pointsElsewhere, regionNamedBy } from "./s3-endpoint.js";
import { type Remedy, givesNoCause } from "./service.js";
import { textOf } from "./xml.js";

const EXPIRED: Remedy = {
  reason: "credentials",
  advice: "The credentials have expired. Renew them, with AWS_SESSION_TOKEN",
};
const WRONG_KEYS: Remedy = { reason: "credentials", advice: `The credentials are wrong. Check ${KEY_VARIABLES}` };

const REMEDY_BY_CODE = new Map<string, Remedy>([
  ["ExpiredToken", EXPIRED],
  ["TokenRefreshRequired", EXPIRED],
  ["InvalidAccessKeyId", WRONG_KEYS],
  ["SignatureDoesNotMatch", WRONG_KEYS],
  ["InvalidToken", { reason: "credentials", advice: "Check that AWS_SESSION_TOKEN is whole, and belongs to the keys" }],
  ["RequestTimeTooSkewed", { reason: "credentials", advice: "Correct this machine's clock" }],
  ["RequestTimeout", { reason: "server-busy", advice: "Try again later" }],
  ["InvalidObjectState", { reason: "http-status", advice: "The object is archived. Restore it first" }],
  ["NoSuchBucket", { reason: "bucket-not-found", advice: "There is no such bucket. Check its name and the endpoint" }],
]);

export async function s3Remedy(endpoint: S3Endpoint, response: Response, isListing: boolean): Promise<Remedy> {
  const { status, url } = response;
  if (await pointsElsewhere(response)) {
    const region = await regionNamedBy(response);
    if (!region && status !== 301 && status !== 400) return {};
    const setting = `Set AWS_REGION to the bucket's region${region ? `, ${region}` : ""}`;
    return { reason: "wrong-region", advice: endpoint.custom ? `${setting}, and use that region's endpoint` : setting };
  }
  const body = await errorBody(response);
  const code = textOf(body, "Code") ?? "AccessDenied";
  const known = REMEDY_BY_CODE.get(code);
  if (known) return known;
  if (status === 404) return { reason: "file-not-found" };
  if (status === 400) return {};
  if (endpoint.keys && url && !endpoint.isOwnServer(url)) {
    const advice = `The request was redirected to ${new URL(url).origin}, which gets no credentials. If you trust it, set AWS_ENDPOINT_URL_S3 to it`;
    return { reason: "credentials", advice };
  }
  if (status === 403 && code !== "AccessDenied") return { reason: "access-denied" };
  if (!endpoint.keys) {
    const advice = `No credentials were sent to ${isListing ? "list" : "read"} it. Set ${KEY_VARIABLES}`;
    return { reason: "credentials", advice };
  }
  if (status === 401) return WRONG_KEYS;
  return { reason: "access-denied", advice: permissionAdvice(textOf(body, "Message") ?? body, isListing) };
}

function permissionAdvice(message: string, isListing: boolean): string | undefined {
  const usual = isListing ? "s3:ListBucket" : "s3:GetObject";
  const named = /not authorized to perform:? (\w{1,30}:\w{1,60})/.exec(message)?.[1];
  const permission = named ?? (givesNoCause(message) ? usual : undefined);
  if (!permission) return undefined;
  return isListing
    ? `Listing needs the permission ${permission}. Ask for it, or name each file`
    : `Reading needs the permission ${permission}`;
}
