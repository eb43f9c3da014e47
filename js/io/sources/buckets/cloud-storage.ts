// Google Cloud Storage, through its JSON API.
import { checkedHeaders, createClient } from "../http/client.js";
import { serverExplanation } from "../http/explanation.js";
import { type CreateService, type Page, endpointIn, givesNoCause, host, queryString } from "./service.js";

const TOKEN = "GOOGLE_OAUTH_ACCESS_TOKEN";

export const cloudStorage: CreateService = (bucket, options) => {
  const [headers, token] = [Object.fromEntries(checkedHeaders(options)), host.variable(TOKEN)];
  if (token) headers.authorization ??= `Bearer ${token}`;
  const endpoint = endpointIn("STORAGE_EMULATOR_HOST") ?? "https://storage.googleapis.com";
  const objects = `storage/v1/b/${bucket}/o`;
  const client = createClient({ ...options, headers });
  return {
    send: (url, init) => client.send(url(), init),
    onWait: client.onWait,
    objectUrl: (key) => `${endpoint}/download/${objects}/${encodeURIComponent(key)}?alt=media`,
    listingUrl: ({ prefix, delimiter, token }) =>
      `${endpoint}/${objects}?${queryString({ prefix, delimiter, pageToken: token, fields: "nextPageToken,items(name,size,contentEncoding)" })}`,
    parsePage,
    async remedy(response, isListing) {
      const { status } = response;
      const explanation = await serverExplanation("", response, true);
      if (status === 404 && (isListing || /bucket does not exist/i.test(explanation))) {
        return { reason: "bucket-not-found", advice: `There is no bucket "${bucket}". Check its name` };
      }
      if (status !== 401 && status !== 403) return status === 404 ? { reason: "file-not-found" } : {};
      const remedy = `Set ${TOKEN} to the output of gcloud auth print-access-token`;
      if (!headers.authorization)
        return { reason: "credentials", advice: `No token was sent to ${isListing ? "list" : "read"} it. ${remedy}` };
      if (status === 401) return { reason: "credentials", advice: `The token is wrong or has expired. ${remedy}` };
      // A 403 also stands for a closed billing account, a network perimeter and more.
      if (!givesNoCause(explanation) && !/storage\.objects\.(get|list)/.test(explanation))
        return { reason: "access-denied" };
      return {
        reason: "access-denied",
        advice: isListing
          ? "Listing needs the permission storage.objects.list. Ask for it, or name each file"
          : "Reading needs the permission storage.objects.get",
      };
    },
  };
};

interface Listing {
  items?: { name: string; size: string; contentEncoding?: string }[];
  nextPageToken?: string;
}

function parsePage(json: string): Page | undefined {
  try {
    const { items = [], nextPageToken } = JSON.parse(json) as Listing;
    // The service decompresses an object that is stored with gzip, and its listed size is then not that of the bytes.
    const objects = items.map(({ name, size, contentEncoding }) => ({
      key: String(name),
      size: contentEncoding === "gzip" ? null : Number(size),
    }));
    return objects.some(({ size }) => Number.isNaN(size)) ? undefined : { objects, next: nextPageToken };
  } catch {
    return undefined;
  }
}
