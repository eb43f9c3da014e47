// Endpoints, regions, redirects and refusals of S3. The responses follow Amazon's list of error codes, and the
// handling of regions follows botocore's S3RegionRedirectorv2.
import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { AwsV4Signer } from "aws4fetch";
import { open } from "tfdata-wasm";
import { serveFiles } from "../../support/file-server.js";
import { numberedRecords, numbersIn, range } from "../../support/numbered.js";
import { withVariables } from "../../support/variables.js";

const data = numberedRecords(3);
const KEYS = { AWS_ACCESS_KEY_ID: "test-key", AWS_SECRET_ACCESS_KEY: "test-secret", AWS_SESSION_TOKEN: "test-token" };

const errorXml = (code, message, more = "") =>
  `<Error><Code>${code}</Code><Message>${message}</Message>${more}</Error>`;
const DENIED = [403, {}, errorXml("AccessDenied", "Access Denied")];
const listingOf = (objects) => {
  const contents = Object.entries(objects).map(
    ([key, size]) => `<Contents><Key>${key}</Key><Size>${size}</Size></Contents>`,
  );
  return [200, {}, `<ListBucketResult>${contents.join("")}</ListBucketResult>`];
};

/**
 * Serves `files`, unless `answer(request)` gives `[status, headers, body]`. Each request in `seen` has its `method`,
 * `url`, `headers`, the `region` that it was signed for, and the `prefix` if it is for a listing.
 */
async function serveS3(t, answer = () => undefined, files = { "bucket/data": data }) {
  const seen = [];
  function intercept(_, response) {
    const { method, headers, url: path } = response.req;
    const url = new URL(path, `http://${headers.host}`);
    const region = /Credential=[^/]+\/\d+\/([^/]+)/.exec(headers.authorization ?? "")?.[1];
    seen.push({ method, url, headers, region, prefix: url.searchParams.get("prefix") ?? undefined });
    const [status, responseHeaders, body] = answer(seen.at(-1)) ?? [];
    return status && response.writeHead(status, responseHeaders).end(body);
  }
  return { url: (await serveFiles(t, files, { intercept })).url, seen };
}

/** Signs the request again as it arrived, which is how a server checks it. */
async function assertSigned({ method, url, headers, region }) {
  const signer = new AwsV4Signer({
    method,
    url: url.href,
    service: "s3",
    region,
    datetime: headers["x-amz-date"],
    accessKeyId: KEYS.AWS_ACCESS_KEY_ID,
    secretAccessKey: KEYS.AWS_SECRET_ACCESS_KEY,
    sessionToken: KEYS.AWS_SESSION_TOKEN,
  });
  assert.equal(headers.authorization, await signer.authHeader());
}

/** A `fetch` that takes every request to the local server, and notes the host that it was meant for. */
function divertedTo(server) {
  const hosts = [];
  async function diverted(address, init) {
    const { host, pathname, search } = new URL(address);
    hosts.push(host);
    return fetch(new URL(pathname + search, server.url), init);
  }
  return { hosts, options: { fetch: diverted } };
}

describe("variables", () => {
  test("AWS_ENDPOINT_URL_S3 is used, and wins over AWS_ENDPOINT_URL", async (t) => {
    const [own, other] = [await serveS3(t), await serveS3(t)];
    withVariables(t, { ...KEYS, AWS_ENDPOINT_URL_S3: own.url });
    const { hosts, options } = divertedTo(own);
    assert.deepEqual(await numbersIn("s3://bucket/data", options), range(3));
    process.env.AWS_ENDPOINT_URL = other.url;
    assert.deepEqual(await numbersIn("s3://bucket/data", options), range(3));
    assert.deepEqual(new Set(hosts), new Set([new URL(own.url).host]));
    process.env.AWS_ENDPOINT_URL_S3 = "ftp://127.0.0.1";
    await assert.rejects(open("s3://bucket/data", options), { message: /^AWS_ENDPOINT_URL_S3 must be/ });
  });

  test("AWS_DEFAULT_REGION is used, and AWS_REGION wins over it", async (t) => {
    const { url, seen } = await serveS3(t);
    withVariables(t, { ...KEYS, AWS_ENDPOINT_URL: url, AWS_DEFAULT_REGION: "no region" });
    await assert.rejects(open("s3://bucket/data"), { message: /^AWS_DEFAULT_REGION must be/ });
    process.env.AWS_DEFAULT_REGION = "eu-west-2";
    await open("s3://bucket/data");
    assert.equal(seen.at(-1).region, "eu-west-2");
    process.env.AWS_REGION = "eu-west-3";
    await open("s3://bucket/data");
    assert.equal(seen.at(-1).region, "eu-west-3");
  });
});

describe("the bucket's region", () => {
  const header = { "x-amz-bucket-region": "eu-west-1" };
  const POINTERS = {
    301: [301, header, errorXml("PermanentRedirect", "Use the specified endpoint")],
    302: [302, { ...header, location: "/elsewhere" }],
    307: [307, { ...header, location: "/elsewhere" }],
    "an endpoint": [
      301,
      {},
      errorXml("PermanentRedirect", "No", "<Endpoint>bucket.s3-eu-west-1.amazonaws.com</Endpoint>"),
    ],
    AuthorizationHeaderMalformed: [
      400,
      {},
      errorXml("AuthorizationHeaderMalformed", "No", "<Region>eu-west-1</Region>"),
    ],
    "a 307 that names none": [307, { location: "/elsewhere" }],
    IllegalLocationConstraintException: [400, {}, errorXml("IllegalLocationConstraintException", "Incompatible")],
  };
  for (const [name, pointer] of Object.entries(POINTERS)) {
    test(`is followed after ${name}, whatever is configured`, async (t) => {
      const { url, seen } = await serveS3(t, ({ method, region }) => {
        if (region !== "eu-west-1") return method === "HEAD" ? [301, header] : pointer;
      });
      withVariables(t, { ...KEYS, AWS_ENDPOINT_URL: url, AWS_REGION: "us-west-2" });
      assert.deepEqual(await numbersIn("s3://bucket/data"), range(3));
      assert.equal(seen.filter(({ method, region }) => method === "GET" && region !== "eu-west-1").length, 1);
      for (const request of seen) await assertSigned(request);
    });
  }

  test("chooses Amazon's host, with or without keys", async (t) => {
    withVariables(t, { AWS_REGION: "us-west-2" });
    for (const keys of [{}, KEYS]) {
      Object.assign(process.env, keys);
      const server = await serveS3(t, () => (server.seen.length === 1 ? POINTERS[307] : undefined), { data });
      const { hosts, options } = divertedTo(server);
      assert.deepEqual(await numbersIn("s3://bucket/data", options), range(3));
      assert.deepEqual([...new Set(hosts)], ["bucket.s3.us-west-2.amazonaws.com", "bucket.s3.eu-west-1.amazonaws.com"]);
    }
  });

  test("is followed by all the requests that were under way", async (t) => {
    const files = Object.fromEntries(range(8).map((first) => [`data/part-${first}`, numberedRecords(1, { first })]));
    const { url } = await serveS3(
      t,
      ({ url, prefix, region }) => {
        if (prefix) return listingOf(Object.fromEntries(Object.keys(files).map((key) => [key, 1000])));
        if (region !== "eu-west-1") return POINTERS[301];
        return [200, { "content-length": 1000 }, files[url.pathname.slice("/bucket/".length)]];
      },
      {},
    );
    withVariables(t, { ...KEYS, AWS_ENDPOINT_URL: url });
    assert.deepEqual(await numbersIn("s3://bucket/data/"), range(8));
  });

  test("is followed only once", async (t) => {
    const { url, seen } = await serveS3(t, () => [301, { "x-amz-bucket-region": `eu-west-${seen.length}` }]);
    withVariables(t, { ...KEYS, AWS_ENDPOINT_URL: url });
    await assert.rejects(open("s3://bucket/data"), { reason: "wrong-region", message: /eu-west-2/ });
    assert.equal(seen.length, 2);
  });
});

describe("a redirect within the region", () => {
  const redirecting = (status, location) => (request) => (request.method === "HEAD" ? [200] : [status, { location }]);

  for (const status of [301, 302, 307]) {
    test(`with ${status} is signed again for its target`, async (t) => {
      const target = await serveS3(t, undefined, { moved: data });
      const first = await serveS3(t, redirecting(status, `${target.url}moved?node=2`));
      withVariables(t, { ...KEYS, AWS_ENDPOINT_URL: first.url });
      assert.deepEqual(await numbersIn("s3://bucket/data", { headers: { "x-mine": "private" } }), range(3));
      for (const request of target.seen) await assertSigned(request);
      assert.ok(target.seen.every(({ headers }) => !headers["x-mine"]));
      assert.equal(first.seen.filter(({ method }) => method === "HEAD").length, 1);
    });
  }

  test("to a presigned address is not signed a second time", async (t) => {
    const target = await serveS3(t);
    const first = await serveS3(t, redirecting(307, `${target.url}bucket/data?X-Amz-Signature=abc`));
    withVariables(t, { ...KEYS, AWS_ENDPOINT_URL: first.url });
    assert.deepEqual(await numbersIn("s3://bucket/data"), range(3));
    assert.ok(target.seen.every(({ headers }) => !headers.authorization));
  });

  for (const [location, isSigned] of [
    ["https://bucket.s3-temporary.amazonaws.com/moved", true],
    ["http://bucket.s3-temporary.amazonaws.com/moved", false],
    ["https://s3.amazonaws.com.example/moved", false],
  ]) {
    test(`from Amazon to ${location} ${isSigned ? "carries" : "does not carry"} the credentials`, async (t) => {
      const answer = (request) => (request.url.pathname === "/moved" ? undefined : redirecting(307, location)(request));
      const server = await serveS3(t, answer, { moved: data });
      withVariables(t, KEYS);
      assert.deepEqual(await numbersIn("s3://bucket/data", divertedTo(server).options), range(3));
      const { headers } = server.seen.at(-1);
      assert.deepEqual(["authorization" in headers, "x-amz-security-token" in headers], [isSigned, isSigned]);
    });
  }
});

describe("a refusal", () => {
  const role = `arn:aws:sts::111122223333:assumed-role/${"reader".repeat(10)}/session`;
  const REFUSALS = [
    [403, "InvalidObjectState", "The operation is not valid for the object's storage class", "http-status", /archived/],
    [
      403,
      "AccessDenied",
      `User: ${role} is not authorized to perform: kms:Decrypt on resource: key`,
      "access-denied",
      /needs the permission kms:Decrypt$/,
    ],
    [403, "AccessDenied", "The ciphertext refers to a key that does not exist", "access-denied", /exist\)$/],
    [403, "AllAccessDisabled", "All access to this object has been disabled", "access-denied", /disabled\)$/],
    [400, "InvalidToken", "The provided token is malformed or otherwise invalid", "credentials", /AWS_SESSION_TOKEN/],
    [
      400,
      "AuthorizationHeaderMalformed",
      "A non-empty Access Key (AKID) must be provided",
      "http-status",
      /provided\)$/,
    ],
    [
      400,
      "AuthorizationHeaderMalformed",
      "The Credential is mal-formed; expecting AKID/DATE/REGION",
      "http-status",
      /REGION\)$/,
    ],
  ];
  for (const [status, code, words, reason, ending] of REFUSALS) {
    test(`${code}: ${words.slice(-40)}`, async (t) => {
      withVariables(t, KEYS);
      for (const listing of [listingOf({ data: data.length }), DENIED]) {
        const { url } = await serveS3(t, ({ prefix }) => (prefix ? listing : [status, {}, errorXml(code, words)]));
        process.env.AWS_ENDPOINT_URL = url;
        const error = await open("s3://bucket/data").catch((thrown) => thrown);
        assert.deepEqual([error.code, error.reason, error.status], ["io", reason, status]);
        assert.ok(error.message.includes(`${code}: ${words}`), error.message);
        assert.match(error.message, ending);
        assert.doesNotMatch(error.message, /s3:GetObject|s3:ListBucket|expired|AWS_REGION/);
      }
    });
  }

  test("of an anonymous request for a listed object asks for credentials", async (t) => {
    withVariables(t, {});
    for (const key of ["data", "me@home", "a*b"]) {
      process.env.AWS_ENDPOINT_URL = (
        await serveS3(t, ({ prefix }) => (prefix ? listingOf({ [key]: 1 }) : DENIED))
      ).url;
      const expected = { reason: "credentials", status: 403, message: /No credentials were sent to read it/ };
      await assert.rejects(open(`s3://bucket/${key}`), expected);
    }
  });

  test("of both the object and the listing starts with that of the object", async (t) => {
    withVariables(t, { AWS_ENDPOINT_URL: (await serveS3(t, () => DENIED)).url });
    await assert.rejects(open("s3://bucket/data"), { message: /No credentials were sent to read it/ });
    Object.assign(process.env, KEYS);
    await assert.rejects(open("s3://bucket/data"), { reason: "access-denied", message: /s3:GetObject.*s3:ListBucket/ });
    await assert.rejects(open("s3://bucket/data-*"), {
      message: /Denied\)\. Listing needs the permission s3:ListBucket/,
    });
  });

  test("of a folder's own name does not hide the folder", async (t) => {
    const answer = ({ url, prefix }) => {
      if (prefix === "data/") return listingOf({ "data/part": data.length });
      if (url.pathname !== "/bucket/data/part") return DENIED;
    };
    withVariables(t, { ...KEYS, AWS_ENDPOINT_URL: (await serveS3(t, answer, { "bucket/data/part": data })).url });
    assert.deepEqual(await numbersIn("s3://bucket/data"), range(3));
  });

  test("of a name that the listing does not show means that there is no such object", async (t) => {
    withVariables(t, { AWS_ENDPOINT_URL: (await serveS3(t, ({ prefix }) => (prefix ? listingOf({}) : DENIED))).url });
    await assert.rejects(open("s3://bucket/data"), { reason: "file-not-found" });
  });
});

test("a folder with an empty placeholder is not read as empty if its listing fails", async (t) => {
  const { url } = await serveS3(t, ({ prefix }) => prefix && [501], { "bucket/data": Buffer.alloc(0) });
  withVariables(t, { AWS_ENDPOINT_URL: url });
  await assert.rejects(open("s3://bucket/data"), { status: 501 });
});
