// Chooses the paths on disk that the generated Python reads.
import type { Dataset } from "../dataset/types.js";

/**
 * TensorFlow reads from disk, so a URL is replaced by its file's name, and data without a name is called `unnamed`.
 * Files that would get the same path are told apart by their folders, or else by their positions.
 */
export function localPaths(files: Dataset["files"], unnamed: string): { paths: string[]; remark: string[] } {
  const segments = files.map(({ path }) => (isUrl(path) ? urlSegments(path) : [path]));
  const lastSegments = (count: number) => segments.map((parts) => parts.slice(-count).join("/") || unnamed);
  const depth = segments.reduce((most, parts) => Math.max(most, parts.length), 1);
  const sourceCount = new Set(files.map(({ path }, index) => path || index)).size;
  let paths = lastSegments(1).map((name, index) => `${index}/${name}`);
  for (let count = depth; count > 0; count--) {
    if (new Set(lastSegments(count)).size === sourceCount) paths = lastSegments(count);
  }
  const isRenamed = paths.some((path, index) => path !== files[index].path);
  return { paths, remark: isRenamed ? ["# Give the path of a copy on disk."] : [] };
}

function isUrl(path: string): boolean {
  return /^https?:\/\//i.test(path) && URL.canParse(path);
}

function urlSegments(url: string): string[] {
  const { host, pathname } = new URL(url);
  // Unlike decodeURIComponent, this accepts a stray percent sign.
  const path = new URLSearchParams(`path=${pathname.replace(/[+&]/g, encodeURIComponent)}`).get("path");
  return `${host}${path}`.split("/");
}
