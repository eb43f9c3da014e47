// Amazon S3, and servers with the same interface.
import { createClient } from "../http/client.js";
import { S3Endpoint } from "./s3-endpoint.js";
import { s3Remedy } from "./s3-refusals.js";
import { type CreateService, type Page, queryString } from "./service.js";
import { textOf } from "./xml.js";

export const s3: CreateService = (bucket, options) => {
  const client = createClient(options);
  const endpoint = new S3Endpoint(bucket, client);
  return {
    send: (url, init) => endpoint.send(url, init),
    onWait: client.onWait,
    objectUrl: (key) => `${endpoint.bucketUrl}/${key.split("/").map(encodeURIComponent).join("/")}`,
    listingUrl: ({ prefix, delimiter, token }) =>
      `${endpoint.bucketUrl}${endpoint.custom ? "" : "/"}?${queryString({ "list-type": "2", "encoding-type": "url", prefix, delimiter, "continuation-token": token })}`,
    parsePage,
    remedy: (response, isListing) => s3Remedy(endpoint, response, isListing),
  };
};

function parsePage(xml: string): Page | undefined {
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
