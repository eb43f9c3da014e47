// Hands the portable code what only Node can do.
import { provideAllocator } from "../dataset/large-columns.js";
import { provideBucketCredentials } from "../io/sources/buckets/node-host.js";
import { resolvePath } from "../io/sources/node-paths.js";
import { providePaths } from "../io/sources/resolve.js";
import { pathTargets } from "../io/destinations/node-targets.js";
import { providePathTargets } from "../io/destinations/targets.js";
import { createTemporaryFile } from "../io/node-temporary-file.js";
import { provideTemporaryFiles } from "../io/temporary-files.js";
import { nodeWorkers } from "../threads/node-workers.js";
import { provideWorkers } from "../threads/workers.js";
import { gunzipInNode } from "../wasm/decompress-in-node.js";
import { provideNativeGunzip } from "../wasm/native-gunzip.js";

provideBucketCredentials();
provideTemporaryFiles(createTemporaryFile);
provideAllocator((length) => new Uint8Array(Buffer.allocUnsafeSlow(length).buffer));
provideNativeGunzip(gunzipInNode);
providePaths(resolvePath);
providePathTargets(pathTargets);
provideWorkers(nodeWorkers);
