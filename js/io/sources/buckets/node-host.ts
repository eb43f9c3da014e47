// Gives the object stores their settings and credentials in Node. They come from environment variables alone.
import { AwsV4Signer } from "aws4fetch";
import { invalidArgument } from "../../../errors.js";
import { host } from "./service.js";

export function provideBucketCredentials(): void {
  const signingKeys = new Map<string, ArrayBuffer>();
  host.variable = (name) => {
    const value = process.env[name]?.trim() || undefined;
    if (value && name.endsWith("_TOKEN") && /[^ -~]/.test(value)) {
      throw invalidArgument("has a line break or another character that a token cannot have. Copy it again", name);
    }
    return value;
  };
  host.signForS3 = async ({ url, method, headers }, keys, region) => {
    try {
      const signer = new AwsV4Signer({ url, method, headers, service: "s3", region, cache: signingKeys, ...keys });
      const signed = await signer.sign();
      signed.headers.forEach((value, name) => headers.set(name, value));
    } catch {
      // The runtime's own message would quote the value.
      throw invalidArgument("the AWS credentials have characters that cannot be sent in a header");
    }
  };
}
