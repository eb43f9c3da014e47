// Amazon S3, and servers with the same interface.
import { TfDataError } from "../../../errors.js";
import { createClient } from "../http/client.js";
import { unescapeXml } from "../http/explanation.js";
import { type CreateService, type Page, endpointIn, host, queryString } from "./service.js";

const REGION = /^[\w-]+$/;
const KEYS = "AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY";

export const s3: CreateService = (bucket, options) => {
  const [accessKeyId, secretAccessKey, sessionToken, givenRegion] = [
    "ACCESS_KEY_ID",
    "SECRET_ACCESS_KEY",
    "SESSION_TOKEN",
    "REGION",
  ].map((name) => host.variable(`AWS_${name}`));
  const endpoint = endpointIn("AWS_ENDPOINT_URL");
  if (!accessKeyId !== !secretAccessKey)
    throw new TfDataError("invalid-argument", `${KEYS} must both be set, or neither`, { reason: "credentials" });
  if (givenRegion && !REGION.test(givenRegion))
    throw new TfDataError("invalid-argument", "AWS_REGION must be a name such as eu-west-1");
  let region = givenRegion ?? "us-east-1";
  let mayChangeRegion = !givenRegion && !endpoint;

  function bucketUrl(): string {
    const domain = `s3.${region}.amazonaws.com${region.startsWith("cn-") ? ".cn" : ""}`;
    // Amazon's certificate does not cover a name with a dot.
    return endpoint || !/^[a-z\d-]+$/.test(bucket)
      ? `${endpoint ?? `https://${domain}`}/${bucket}`
      : `https://${bucket}.${domain}`;
  }

  return {
    client: createClient(options, (url, headers) =>
      accessKeyId && secretAccessKey
        ? host.signForS3?.(url, headers, { accessKeyId, secretAccessKey, sessionToken, region })
        : undefined,
    ),
    objectUrl: (key) => `${bucketUrl()}/${key.split("/").map(encodeURIComponent).join("/")}`,
    listingUrl: ({ prefix, delimiter, token }) =>
      `${bucketUrl()}${endpoint ? "" : "/"}?${queryString({ "list-type": "2", "encoding-type": "url", prefix, delimiter, "continuation-token": token })}`,
    parsePage,
    advise({ status, headers }, explanation, isListing) {
      const actual = headers.get("x-amz-bucket-region") ?? /expecting '([\w-]+)'/.exec(explanation)?.[1] ?? "";
      if (
        status === 301 ||
        (status === 400 && /Region|AuthorizationHeaderMalformed|LocationConstraint/i.test(explanation))
      ) {
        const isKnown = REGION.test(actual);
        if (!mayChangeRegion || !isKnown)
          return {
            reason: "wrong-region",
            advice: `Set AWS_REGION to the bucket's region${isKnown ? `, ${actual}` : ""}`,
          };
        [region, mayChangeRegion] = [actual, false];
        return "retry";
      }
      if (explanation.includes("NoSuchBucket"))
        return {
          reason: "bucket-not-found",
          advice: `There is no bucket "${bucket}". Check its name and the endpoint`,
        };
      if (status === 404) return { reason: "file-not-found" };
      if (/Expired|InvalidToken|TokenRefresh/.test(explanation))
        return { reason: "credentials", advice: "The credentials have expired. Renew them, with AWS_SESSION_TOKEN" };
      if (/InvalidAccessKeyId|SignatureDoesNotMatch/.test(explanation))
        return { reason: "credentials", advice: `The credentials are wrong. Check ${KEYS}` };
      if (explanation.includes("RequestTimeTooSkewed"))
        return { reason: "credentials", advice: "Correct this machine's clock" };
      if (status === 400) return undefined;
      if (!accessKeyId)
        return {
          reason: "credentials",
          advice: `No credentials were sent to ${isListing ? "list" : "read"} it. Set ${KEYS}`,
        };
      return {
        reason: "access-denied",
        advice: isListing
          ? "Listing needs the permission s3:ListBucket. Ask for it, or name each file"
          : "Reading needs the permission s3:GetObject",
      };
    },
  };
};

function parsePage(xml: string): Page | undefined {
  const textOf = (element: string, name: string): string | undefined => {
    const [, text] = new RegExp(`<${name}>([^<]*)<`).exec(element) ?? [];
    return text && unescapeXml(text);
  };
  // A server that does not know `encoding-type` sends the keys as they are.
  const isEscaped = textOf(xml, "EncodingType") === "url";
  const objects = xml
    .split("<Contents>")
    .slice(1)
    .map((element) => {
      const key = textOf(element, "Key") ?? "";
      return {
        key: isEscaped ? new URLSearchParams(`k=${key.replaceAll("&", "%26")}`).get("k")! : key,
        size: Number(textOf(element, "Size")),
      };
    });
  const next = textOf(xml, "IsTruncated") === "true" ? (textOf(xml, "NextContinuationToken") ?? "") : undefined;
  const isWhole = /<\/ListBucket(V2)?Result>\s*$/.test(xml) && next !== "" && objects.every(({ size }) => size >= 0);
  return isWhole ? { objects, next } : undefined;
}
